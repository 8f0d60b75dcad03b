/// gcc 11 and clang 16 reject an array of a type whose size is no multiple of its alignment. An array of one
/// element, as in the many copies of BLAKE2's reference code, was always laid out correctly. In a longer one
/// the later elements were misaligned, which is a fault of the project.
#include "base/lists.h"
#include "base/pattern.h"
#include "run/cure_edits.h"
#include "run/cure_errors.h"

namespace cudoctor {
namespace {

/// The groups are `static`, the type, and the variables.
Match one_element_arrays_in(std::string_view line) {
  static const Pattern declaration(
      R"(^\s*(static\s+)?([\w:]+)(\s+\w+\s*\[\s*1\s*\](?:\s*,\s*\w+\s*\[\s*1\s*\])*\s*;))");
  return declaration.search(line);
}

/// Moves the alignment from those types to the variables. g++ reports only the first array of each type.
std::string with_aligned_variables(const std::vector<std::string_view>& lines, const Strings& types) {
  std::string text;
  for (const std::string_view line : lines) {
    const Match found = one_element_arrays_in(line);
    text += found && has(types, found[2])
                ? fmt::format(
                      "typedef {1} cudoctor_unaligned_{4} __attribute__((aligned(1))); "
                      "{0}__attribute__((aligned(__alignof__({1})))) cudoctor_unaligned_{4}{2}{3}\n",
                      found[1], found[2], found[3], line.substr(found[0].size()), text.size())
                : fmt::format("{}\n", line);
  }
  return text;
}

std::optional<Remedy> align_variables(const FailedCall& failed) {
  static const Pattern rejected(R"(:(\d+):\d+: error: size of array element .*a multiple of its alignment)");
  if (!rejected.found_in(failed.errors)) {
    return std::nullopt;
  }
  Remedy remedy{"aligned one-element arrays in place of their type, which newer compilers reject",
                failed.command};
  const std::vector<CompilerError> errors = compiler_errors(failed.errors);
  for (const std::string& source : failed.sources()) {
    const std::string text = failed.host.files.read(source).value_or("");
    const std::vector<std::string_view> lines = split_lines(text);
    Strings types;
    for (const CompilerError& each : errors) {
      const auto number = static_cast<size_t>(parse_int(rejected.search(each.line)[1]).value_or(0));
      const bool is_here = each.file == source && number >= 1 && number <= lines.size();
      if (const Match found = is_here ? one_element_arrays_in(lines[number - 1]) : Match()) {
        add_once(types, found[2]);
      }
    }
    if (!types.empty() &&
        !replace_source(failed, remedy.command, source, with_aligned_variables(lines, types))) {
      return std::nullopt;
    }
  }
  return remedy;
}

}  // namespace

Cure aligned_arrays_cure() {
  return {align_variables};
}

}  // namespace cudoctor
