/// gcc 11 and clang 16 reject an array of a type whose size is no multiple of its alignment. An array of one
/// element, as in the many copies of BLAKE2's reference code, was always laid out correctly. In a longer one
/// the later elements were misaligned, which is a fault of the project.
#include <set>

#include "base/pattern.h"
#include "run/cure_edits.h"
#include "run/cure_errors.h"

namespace cudoctor {
namespace {

std::set<int64_t> rejected_lines(const FailedCall& failed, const std::string& source) {
  static const Pattern rejected(R"(:(\d+):\d+: error: size of array element .*a multiple of its alignment)");
  std::set<int64_t> numbers;
  for (const CompilerError& each : compiler_errors(failed.errors)) {
    if (const Match found = rejected.search(each.line); found && each.file == source) {
      numbers.insert(parse_int(found[1]).value_or(0));
    }
  }
  return numbers;
}

/// Moves the alignment from the type to the variables. Any other line stays as it is.
std::string with_aligned_variables(const std::string& line, int64_t number) {
  static const Pattern declaration(
      R"(^(\s*)((?:static\s+)?)([\w:]+)(\s+\w+\s*\[\s*1\s*\](?:\s*,\s*\w+\s*\[\s*1\s*\])*\s*;))");
  const Match found = declaration.search(line);
  return !found ? line
                : fmt::format(
                      "{0}typedef {2} cudoctor_unaligned_{4} __attribute__((aligned(1))); "
                      "{1}__attribute__((aligned(__alignof__({2})))) cudoctor_unaligned_{4}{3}",
                      found[1], found[2], found[3], found[4] + line.substr(found[0].size()), number);
}

std::optional<Remedy> align_variables(const FailedCall& failed) {
  Remedy remedy{"aligned one-element arrays in place of their type, which newer compilers reject",
                failed.command};
  for (const std::string& source : failed.sources()) {
    const std::set<int64_t> rejected = rejected_lines(failed, source);
    const std::string original = rejected.empty() ? "" : failed.host.files.read(source).value_or("");
    std::string text;
    int64_t number = 0;
    bool is_changed = false;
    for (const std::string_view each : split_lines(original)) {
      const std::string line(each);
      const std::string changed = rejected.contains(++number) ? with_aligned_variables(line, number) : line;
      is_changed = is_changed || changed != line;
      text += changed + "\n";
    }
    if (is_changed && !replace_source(failed, remedy.command, source, text)) {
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
