#include <thrust/random.h>

#include "check.h"

const int draws = 100000;

__global__ void add_up_moments(double* sums) {
  thrust::minstd_rand engine;
  thrust::random::experimental::normal_distribution<float> normal(2, 3);
  for (int i = 0; i < draws; ++i) {
    const double value = normal(engine);
    sums[0] += value / draws;
    sums[1] += (value - 2) * (value - 2) / draws;
  }
}

int main() {
  double* sums = zeros_on_device<double>(2);
  add_up_moments<<<1, 1>>>(sums);
  EXPECT_NEAR(fetch(sums), 2, 0.05);
  EXPECT_NEAR(fetch(sums + 1), 9, 0.2);
  return finish();
}
