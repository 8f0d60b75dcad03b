// Old toolkits let cublas_v2.h follow cublas.h, and a name that both have then means the newer function.
// Today's header refuses that, so it must not see the other's guard. The opposite order never compiled.
#pragma once
#pragma push_macro("CUBLAS_H_")
#undef CUBLAS_H_
