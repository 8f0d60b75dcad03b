#include "run/cure_inputs.h"

#include "base/lists.h"
#include "base/pattern.h"
#include "run/cure_edits.h"
#include "run/cure_errors.h"
#include "toolchain/linker.h"

namespace cudoctor {
namespace {

Strings included_headers(const FailedCall& cured) {
  const bool has_c_source = any_where(cured.sources(), [](const std::string& source) {
    return ends_with_any(lower(source), {".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"});
  });
  if (!has_c_source) {
    return {};
  }
  CompilerCommand listing = without_outputs(cured.command);
  std::erase_if(listing.arguments, [](const CompilerArgument& each) {
    return each.kind == CompilerArgument::Kind::no_link || each.kind == CompilerArgument::Kind::one_target;
  });
  add_last(listing, {"-MM"});
  // The answer is a rule for make for each source, whose target is not an input.
  static const Pattern target_or_line_break(R"((?m)^\S[^:]*:|\\\n)");
  return split_quoted(target_or_line_break.replace(cured.trial(listing).output, " "));
}

}  // namespace

Strings libraries_in_own_folders(const FailedCall& call) {
  using Kind = CompilerArgument::Kind;
  const Strings folders = call.given.values(Kind::library_folder);
  return map_each(call.given.values(Kind::library), [&](const std::string& name) {
    return find_for_linker(call.host.files, name, folders).path;
  });
}

Strings indirect_inputs(const FailedCall& cured) {
  Strings files = included_headers(cured);
  append(files, libraries_in_own_folders(cured));
  std::erase_if(files, [&](const std::string& file) {
    return !cured.host.files.is_file(file) || is_installed_file(cured, file);
  });
  return files;
}

}  // namespace cudoctor
