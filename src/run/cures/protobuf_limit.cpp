/// protobuf's `SetTotalBytesLimit` has lost its second parameter, the size at which it printed a warning.
/// Caffe and its many forks still pass one.
#include "base/pattern.h"
#include "run/cure_edits.h"

namespace cudoctor {
namespace {

std::optional<Remedy> drop_warning_threshold(const FailedCall& failed) {
  static const Pattern rejected(R"(error: (no matching|too many arguments).*(\n.*)?\bSetTotalBytesLimit\()");
  if (!rejected.found_in(failed.errors)) {
    return std::nullopt;
  }
  const auto folder =
      write_helper_files(failed, {{"google/protobuf/io/coded_stream.h",
                                   "#pragma GCC system_header\n"
                                   "#include_next <google/protobuf/io/coded_stream.h>\n"
                                   "#define SetTotalBytesLimit(limit, ...) SetTotalBytesLimit(limit)\n"}});
  if (!folder) {
    return std::nullopt;
  }
  Remedy remedy{"left out the second argument of SetTotalBytesLimit, which protobuf has removed",
                failed.command};
  add_first(remedy.command, {"-I" + *folder});
  return remedy;
}

}  // namespace

Cure protobuf_limit_cure() {
  return {drop_warning_threshold};
}

}  // namespace cudoctor
