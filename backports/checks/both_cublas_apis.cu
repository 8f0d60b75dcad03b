// Link with -lcublas.
#include <cublas.h>
#include <cublas_v2.h>

#include "check.h"
#include "cublas.h"

int main() {
  const float two_and_three[] = {2, 3};
  float* vector = nullptr;
  SUCCEEDS(cublasInit());
  SUCCEEDS(cublasAlloc(2, sizeof(float), (void**)&vector));
  SUCCEEDS(cublasSetVector(2, sizeof(float), two_and_three, 1, vector, 1));
  cublasHandle_t handle;
  float product = 0;
  SUCCEEDS(cublasCreate(&handle));
  SUCCEEDS(cublasSdot(handle, 2, vector, 1, vector, 1, &product));
  EXPECT(product, 13);
  SUCCEEDS(cublasFree(vector));
  SUCCEEDS(cublasShutdown());
  return finish();
}
