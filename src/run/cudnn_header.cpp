#include "run/cudnn_header.h"

#include "activate/view_entries.h"
#include "base/lists.h"

namespace cudoctor {

bool misses_version_in_cudnn_h(const Log& log) {
  return any_where(log.events,
                   [](const Event& each) { return each.rule == "cudnn-not-found/version-not-in-header"; });
}

ViewEntries cudnn_h_with_version(const FileSystem& files, const ViewSpec& spec) {
  if (spec.cudnn == nullptr || spec.cudnn->header_version < Version(8)) {
    return {};
  }
  const ViewEntries entries = view_entries(files, spec, "");
  const auto real = entries.find("include/cudnn.h");
  if (real == entries.end()) {
    return {};
  }
  const Version& version = spec.cudnn->header_version;
  const std::string text = fmt::format(
      "#if 0 /* for build scripts that read this file */\n"
      "#define CUDNN_MAJOR {}\n#define CUDNN_MINOR {}\n#define CUDNN_PATCHLEVEL {}\n"
      "#endif\n#include \"cudnn_itself.h\"\n",
      version.major(), version.minor(), version.patch());
  return {{"include/cudnn_itself.h", real->second}, {"include/cudnn.h", {text, ViewEntry::Kind::file}}};
}

}  // namespace cudoctor
