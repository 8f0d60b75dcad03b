#pragma once
#pragma pop_macro("CUBLAS_H_")
