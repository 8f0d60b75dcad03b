/// CUDA 13 keeps a kernel template to its own file, and any kernel to its own library. Code that launches one
/// from elsewhere no longer links. That link cannot be cured by itself: the kernels must be compiled again.
#pragma once

#include "run/cure.h"

namespace cudoctor {

/// Whether a link lacks a kernel that one of its own inputs has.
bool lacks_private_kernel(const FailedCall& failed);

/// Gives every nvcc the defaults of CUDA 12, unless its command says otherwise.
void share_kernels(Environment& environment);

}  // namespace cudoctor
