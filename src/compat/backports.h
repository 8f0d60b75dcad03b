/// The families of removed APIs that `run` can supply, from the tables in backports/.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace cudoctor {

/// A header or a library that no longer exists.
struct BackportStandIn {
  std::string missing;  ///< `THC/THC.h`, `-lnppi`
  Strings content;      ///< the headers to include, or the libraries to link

  bool is_library() const { return missing.starts_with("-l"); }
};

/// backports/families.tsv describes the fields.
struct Backport {
  std::string family;
  std::string description;
  Strings extends;
  std::string names;
  std::string error;
  std::string filled_by;
  Strings not_with;
  std::vector<BackportStandIn> stand_ins;

  /// Whether it may cure this error of a compiler or a linker. `next_line` often quotes the source.
  bool is_asked_for_by(std::string_view line, std::string_view next_line) const;
};

const std::vector<Backport>& all_backports();

/// The backport of a removed function, type, field, header (as `#include` spells it) or library (`-lNAME`);
/// null if there is none. Any name may have a scope, and those of Thrust and CUB need their namespace.
const Backport* find_backport(std::string_view name);

/// `used backports: A; B`, from the descriptions.
std::string backports_note(const Strings& descriptions);
/// `notes`, with all that `backports_note` made joined into one.
Strings with_one_backports_note(const Strings& notes);

}  // namespace cudoctor
