/// What shims tell `run` about the calls of a build, through files in the run's scratch folder.
#pragma once

#include <optional>
#include <string>

#include "sys/host.h"
#include "toolchain/command_line.h"

namespace cudoctor {

/// A call as the build made it, before the shim changed anything.
struct RecordedCall {
  std::string folder;
  std::string shim;  ///< its name: `nvcc`, `g++`
  Dialect dialect = Dialect::nvcc;
  Strings words;
  Environment environment;
  Strings sources;     ///< none for a call that only links
  std::string errors;  ///< what it printed once every cure had been tried
  bool lacks_private_kernel = false;
};

/// For a shim. Only the latest failure is kept, because a build may go on after an earlier one.
void record_failed_call(const Host& host, const RecordedCall& call);
/// For a shim: seconds that nvcc spent on code which the GPU does not load.
void record_time_for_other_gpus(const Host& host, double seconds);

struct CallRecords {
  std::optional<RecordedCall> failed;
  double seconds_for_other_gpus = 0;
};

/// Reads the records, and removes them for the next attempt.
CallRecords take_call_records(const FileSystem& files, const std::string& scratch);

/// The line that suggests `--this-gpu-only`; empty unless that would save minutes.
std::string this_gpu_only_hint(const CallRecords& records);

}  // namespace cudoctor
