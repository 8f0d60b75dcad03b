#include "run/call_records.h"

#include "base/path.h"
#include "run/shim_settings.h"
#include "sys/touch.h"
#include "sys/write.h"

namespace cudoctor {
namespace {

/// Its fields each start with a letter for their kind, and end in a zero byte.
constexpr const char* failed_call_file = "/failed-call";
/// Each line is a number of milliseconds.
constexpr const char* other_gpus_file = "/time-for-other-gpus";

std::string scratch_of_run(const Host& host) {
  return path::parent(host.environment.get(run_notes_variable));
}

RecordedCall parse_recorded_call(const std::string& record) {
  RecordedCall call;
  for (const std::string& field : split(record, '\0')) {
    const std::string value = field.empty() ? "" : field.substr(1);
    switch (field[0]) {
      case 'f':
        call.folder = value;
        break;
      case 'n':
        call.shim = value;
        break;
      case 'd':
        call.dialect = static_cast<Dialect>(parse_int(value).value_or(0));
        break;
      case 'w':
        call.words.push_back(value);
        break;
      case 'v':
        call.environment.set(value.substr(0, value.find('=')), value.substr(value.find('=') + 1));
        break;
      case 's':
        call.sources.push_back(value);
        break;
      case 'e':
        call.errors = value;
        break;
      case 'k':
        call.lacks_private_kernel = true;
        break;
      default:
        break;
    }
  }
  return call;
}

}  // namespace

void record_failed_call(const Host& host, const RecordedCall& call) {
  std::string record;
  const auto add = [&](char kind, const Strings& values) {
    for (const std::string& value : values) {
      record += kind + value + '\0';
    }
  };
  add('f', {call.folder});
  add('n', {call.shim});
  add('d', {std::to_string(static_cast<int>(call.dialect))});
  add('w', call.words);
  add('v', call.environment.assignments());
  add('s', call.sources);
  add('k', call.lacks_private_kernel ? Strings{""} : Strings());
  add('e', {replace_all(call.errors, {"\0", 1}, " ")});
  (void)write_file(scratch_of_run(host) + failed_call_file, record);
}

void record_time_for_other_gpus(const Host& host, double seconds) {
  if (const auto milliseconds = static_cast<int64_t>(seconds * 1000); milliseconds > 0) {
    (void)append_to_file(scratch_of_run(host) + other_gpus_file, fmt::format("{}\n", milliseconds));
  }
}

CallRecords take_call_records(const FileSystem& files, const std::string& scratch) {
  CallRecords records;
  if (const auto record = files.read(scratch + failed_call_file)) {
    records.failed = parse_recorded_call(*record);
  }
  for (const std::string& line : split_words(files.read(scratch + other_gpus_file).value_or(""))) {
    records.seconds_for_other_gpus += static_cast<double>(parse_int(line).value_or(0)) / 1000;
  }
  (void)remove_tree(scratch + failed_call_file);
  (void)write_file(scratch + other_gpus_file, "");
  return records;
}

std::string this_gpu_only_hint(const CallRecords& records) {
  const auto minutes = static_cast<size_t>(records.seconds_for_other_gpus / 60);
  return minutes < 2
             ? ""
             : fmt::format(
                   "about {} of compile time went into code for other GPUs; --this-gpu-only leaves that out",
                   count_of(minutes, "minute"));
}

}  // namespace cudoctor
