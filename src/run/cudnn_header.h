/// Up to cuDNN 7 its version stood in cudnn.h, and build scripts of that time read it there as text.
#pragma once

#include "activate/view.h"
#include "logs/log.h"

namespace cudoctor {

/// Whether a script looked for the version in cudnn.h, and found none.
bool misses_version_in_cudnn_h(const Log& log);

/// A cudnn.h that shows the version as text and includes the real one. Nothing for a view with no cuDNN, or
/// with one that still has its version there.
ViewEntries cudnn_h_with_version(const FileSystem& files, const ViewSpec& spec);

}  // namespace cudoctor
