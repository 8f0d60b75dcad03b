#include "compat/backports.h"

#include <map>

#include "base/embedded.h"
#include "base/lists.h"
#include "base/pattern.h"
#include "compat/libraries.h"

namespace cudoctor {
namespace {

constexpr std::string_view start_of_backports_note = "used backports: ";

std::vector<Backport> read_backports() {
  const std::vector<Row> stand_ins = embedded_table("backports/stand_ins.tsv");
  return map_each(embedded_table("backports/families.tsv"), [&](const Row& row) {
    Backport backport{.family = row.at("family"),
                      .description = row.at("description"),
                      .extends = split(row.at("extends"), ','),
                      .names = row.at("names"),
                      .error = row.at("error"),
                      .filled_by = row.at("filled_by"),
                      .not_with = split(row.at("not_with"), ',')};
    for (const Row& each : stand_ins) {
      if (each.at("family") == backport.family) {
        backport.stand_ins.push_back({each.at("missing"), split_words(each.at("content"))});
      }
    }
    return backport;
  });
}

/// A failed call may have thousands of errors, so each expression is compiled once.
const Pattern& backport_pattern(const std::string& expression) {
  static std::map<std::string, Pattern> compiled;
  return compiled.try_emplace(expression, expression).first->second;
}

/// The header or `-lNAME` that a compiler or a linker cannot find; empty if the line says something else.
std::string missing_file_in(std::string_view line) {
  static const Pattern header(
      R"re(error: (?:(\S+): No such file|'(\S+)' file not found|cannot open source file "(\S+)"))re");
  if (const Strings libraries = libraries_not_found(line); !libraries.empty()) {
    return "-l" + libraries.front();
  }
  const Match found = header.search(line);
  return found[1] + found[2] + found[3];
}

}  // namespace

bool Backport::is_asked_for_by(std::string_view line, std::string_view next_line) const {
  if (const std::string missing = missing_file_in(line); !missing.empty()) {
    return any_where(stand_ins, [&](const BackportStandIn& each) { return each.missing == missing; });
  }
  const std::string any_name = "(?:" + names + ")";
  if (error.empty()) {
    return !names.empty() && backport_pattern("[\"'`]" + any_name + "[\"'(]").found_in(line);
  }
  return backport_pattern(replace_all(error, "NAME", any_name))
      .found_in(fmt::format("{}\n{}", line, next_line));
}

const std::vector<Backport>& all_backports() {
  static const std::vector<Backport> all = read_backports();
  return all;
}

const Backport* find_backport(std::string_view name) {
  return first_where(all_backports(), [&](const Backport& backport) {
    return any_where(backport.stand_ins, [&](const BackportStandIn& each) { return each.missing == name; }) ||
           (!backport.names.empty() &&
            backport_pattern("(?:^|::)(?:" + backport.names + ")$").found_in(name));
  });
}

std::string backports_note(const Strings& descriptions) {
  return std::string(start_of_backports_note) + join(descriptions, "; ");
}

Strings with_one_backports_note(const Strings& notes) {
  Strings result;
  Strings descriptions;
  for (const std::string& note : notes) {
    if (!note.starts_with(start_of_backports_note)) {
      result.push_back(note);
      continue;
    }
    for (const std::string& each : split(without_prefix(note, start_of_backports_note), ';')) {
      add_once(descriptions, std::string(trim(each)));
    }
  }
  if (!descriptions.empty()) {
    result.push_back(backports_note(descriptions));
  }
  return result;
}

}  // namespace cudoctor
