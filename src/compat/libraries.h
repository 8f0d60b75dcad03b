/// Which libraries are NVIDIA's, and what their file names tell, from data/libraries.tsv.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "base/version.h"

namespace cudoctor {

struct NvidiaLibrary {
  enum class Owner { driver, toolkit, cudnn, nccl };

  std::string name;  ///< what follows `-l`
  Owner owner = Owner::toolkit;
  std::string part;  ///< what to install for it: `cublas`
  Strings headers;
  std::vector<std::pair<Version, Version>>
      sonames;  ///< pairs of a CUDA release and the soname's number from then on
};

const std::vector<NvidiaLibrary>& nvidia_libraries();

/// `cublas` from `-lcublas`, `/x/libcublas.so.12`, `libcublas_static.a` or `cublas64_12.dll`.
std::string library_stem(std::string_view spelling);
/// `12` from `libcublas.so.12` or `cublas64_12.dll`; empty if it has no number.
Version library_number(std::string_view spelling);

/// The library that one of those spellings names; null if it is not NVIDIA's.
const NvidiaLibrary* nvidia_library(std::string_view spelling);
/// What to install for the library that a spelling means: `cublas`, but `cublas-static` for
/// `-lcublas_static`. Empty if no part of a toolkit has it.
std::string part_with_library(std::string_view spelling);
/// The library whose main header this is; null if none.
const NvidiaLibrary* library_of_header(std::string_view header);
/// The releases that ship a library with exactly this soname, oldest first. Empty if the name does not show
/// that.
std::vector<Version> releases_with_soname(std::string_view soname);

/// The NAME of each `-lNAME` that a linker says it cannot find.
Strings libraries_not_found(std::string_view errors);

}  // namespace cudoctor
