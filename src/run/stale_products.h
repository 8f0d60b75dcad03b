/// Finds what an earlier build left that must be made again: files that another toolkit built, and files with
/// no code for the GPU. Build tools look only at dates, so they would reuse them.
#pragma once

#include <string>

#include "plan/planner.h"
#include "project/invocation.h"
#include "run/lessons.h"

namespace cudoctor {

struct StaleProducts {
  /// Only those that were made from the project's own sources. A prebuilt library is never among them.
  Strings files;
  std::string reason;          ///< `obj/a.o was built with CUDA 13.0`
  Strings ninja_logs;          ///< every `.ninja_log` in the build folder
  Strings double_colon_rules;  ///< the targets of the Makefiles' `::` rules, as they are written

  /// The line that tells the user.
  std::string note() const;
};

/// The lessons say since when the present toolkit and its options are in effect.
StaleProducts find_stale_products(const Host& host, const Invocation& invocation, const Plan& plan,
                                  const Lessons& lessons);

}  // namespace cudoctor
