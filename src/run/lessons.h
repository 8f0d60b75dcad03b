/// What failed builds have shown a project to need. It is kept in cudoctor's home, so that the next build
/// starts with a set-up that works.
#pragma once

#include <cstdint>
#include <string>

#include "base/version.h"
#include "project/project.h"

namespace cudoctor {

struct Lessons {
  std::string toolkit;  ///< the root of the one to use; empty to keep the one in effect
  std::string reason;   ///< `a.cu does not compile with CUDA 13.0`
  Strings
      failed_toolkits;  ///< `toolkit` replaces only these, so that switching to a third one has its effect
  Strings parts;
  Version cudnn;  ///< its major version
  bool drop_older_targets = false;
  bool watch_every_nvcc = false;
  Strings absent_compilers;  ///< `g++-4.8`, `/usr/bin/gcc-5`
  bool version_in_cudnn_h = false;
  /// Since when kernels are compiled to be launched from other files; zero if they are not.
  int64_t kernels_shared_ns = 0;

  /// When the toolkit changed, until a build has succeeded. Older objects may have seen other headers.
  int64_t switched_ns = 0;
  std::string folder_to_reconfigure;

  std::string text() const;
};

/// Where a project's lessons are kept; empty if the command builds no project on this disk.
std::string lessons_file(const Host& host, const Project& project);
Lessons read_lessons(const FileSystem& files, const std::string& file);
/// Without the file, the next build only has to fail once more. So a failure to write it is no error.
void write_lessons(const FileSystem& files, const std::string& file, const Lessons& lessons);

}  // namespace cudoctor
