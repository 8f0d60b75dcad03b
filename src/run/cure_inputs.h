#pragma once

#include "run/cure.h"

namespace cudoctor {

/// For each `-l` of the call as it was given, the file in one of its `-L` folders; empty where there is none.
Strings libraries_in_own_folders(const FailedCall& call);

/// The project's headers and libraries that a call reads, beyond the inputs that it names. A change to one of
/// them may be the project's own fix, after which the call needs no cure. It runs the preprocessor once.
Strings indirect_inputs(const FailedCall& cured);

}  // namespace cudoctor
