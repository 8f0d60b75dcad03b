#include "run/reconfigure.h"

#include <set>

#include "activate/view_entries.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/pattern.h"
#include "compat/libraries.h"
#include "run/shim_settings.h"
#include "sys/write.h"
#include "toolchain/toolkit_path.h"

namespace cudoctor {
namespace {

constexpr const char* cmake_cache = "/CMakeCache.txt";
constexpr const char* meson_state = "/meson-private/coredata.dat";
constexpr const char* autoconf_state = "/config.status";

const Pattern& path_of_a_view() {
  static const Pattern view(R"((/[^\s"'=;:,]*/views/cuda-[\d.]+-[0-9a-f]+)\b)");
  return view;
}

/// Whether CMake found this value in a toolkit. It searches again for what the cache lacks.
bool was_found_in_toolkit(const std::string& name, const std::string& value, const FileSystem& files,
                          const Inventory& inventory, const Plan& plan) {
  if (!value.starts_with('/') || contains(value, "/shims/")) {
    return name == "CUDA_VERSION";
  }
  const NvidiaLibrary* library = path::name(value).starts_with("lib") ? nvidia_library(value) : nullptr;
  const bool is_cudnn = contains(lower(name), "cudnn") && !name.ends_with("_SOURCE_DIR");
  const std::string real = files.real_path(value);
  return path_of_a_view().found_in(value) || !usual_toolkit_root(value).empty() ||
         starts_with_any(name, {"CUDA_TOOLKIT_", "CUDAToolkit_"}) || (is_cudnn && plan.cudnn != nullptr) ||
         (library != nullptr && library->owner == NvidiaLibrary::Owner::toolkit) ||
         any_where(inventory.toolkits, [&](const Toolkit& each) {
           return !real.empty() && path::within(real, each.root) && !is_shared_prefix(files, each.root);
         });
}

/// A project may insist on being told where nvcc or the toolkit is, so such an entry is moved to the view.
/// Empty for any other entry.
std::string moved_to_view(const std::string& value, const std::string& comment, const std::string& view) {
  if (value.starts_with('/') && path::name(value) == "nvcc") {
    return view + "/bin/nvcc";
  }
  const std::string_view root = usual_toolkit_root(value);
  const bool is_users = contains(comment, "variable specified on the command line");
  return is_users && !root.empty() && !contains(value, ";") ? view + value.substr(root.size()) : "";
}

/// An entry goes with the comment above it and with its properties, such as `NAME-ADVANCED`.
std::string cache_without_toolkit(const std::string& cache, const FileSystem& files,
                                  const Inventory& inventory, const Plan& plan, const std::string& view) {
  static const Pattern entry(R"(^([^/#][^:]*?)(?:-ADVANCED|-STRINGS|-MODIFIED)?:(\w+)=(.*))");
  std::set<std::string> dropped;
  std::string kept;
  std::string comment;
  for (const std::string_view line : split_lines(cache)) {
    const Match match = entry.search(line);
    if (line.starts_with("//")) {
      comment.append(line).append("\n");
    } else if (const std::string moved = moved_to_view(match[3], comment, view); !moved.empty()) {
      kept += fmt::format("{}{}{}\n", std::exchange(comment, ""), without_suffix(line, match[3]), moved);
    } else if (match && (dropped.contains(match[1]) ||
                         was_found_in_toolkit(match[1], match[3], files, inventory, plan))) {
      dropped.insert(match[1]);
      comment.clear();
    } else {
      kept += std::exchange(comment, "") + path_of_a_view().replace(std::string(line), view) + "\n";
    }
  }
  return kept;
}

}  // namespace

std::string view_that_configured(const Host& host, const Project& project) {
  if (!project.invocation.is_build || has(project.invocation.words, "--fresh") ||
      project.invocation.uses("configure")) {
    return "";
  }
  std::string text;
  for (const char* file : {cmake_cache, "/meson-info/intro-compilers.json", autoconf_state}) {
    text += host.files.read(project.invocation.build_folder + file).value_or("");
  }
  for (const Match& match : path_of_a_view().search_all(text)) {
    if (host.files.exists(path::join(match[1], in_view::settings))) {
      return match[1];
    }
  }
  return "";
}

std::string configured_folder_around(const FileSystem& files, const std::string& folder) {
  for (std::string each = folder; each.size() > 1; each = path::parent(each)) {
    if (files.exists(each + cmake_cache) || files.exists(each + meson_state) ||
        files.exists(each + autoconf_state)) {
      return each;
    }
  }
  return "";
}

Result<Reconfiguring> prepare_to_reconfigure(const FileSystem& files, const std::string& folder,
                                             const Inventory& inventory, const Plan& plan,
                                             const std::string& view) {
  const std::string release = plan.cuda.release().str();
  Reconfiguring result{.note = fmt::format("configuring {} again, for CUDA {}", folder, release)};
  const auto replace = [&](const std::string& file, const std::string& old, const std::string& content) {
    const std::string copy = file + ".before-cuda-" + release;
    result.note += "; its old settings are kept in " + std::string(without_prefix(copy, folder + "/"));
    const Status copied = write_file(copy, old);
    return copied ? write_file(file, content) : copied;
  };
  Status prepared = done;
  if (const auto cache = files.read(folder + cmake_cache)) {
    prepared =
        replace(folder + cmake_cache, *cache, cache_without_toolkit(*cache, files, inventory, plan, view));
    // With these in place, CMake would answer a change of compiler by dropping the whole cache.
    for (const std::string& file :
         prepared ? files.glob(folder, "CMakeFiles/*/CMake*Compiler.cmake") : Strings()) {
      (void)remove_tree(file);
    }
    static const Pattern program(R"(\nCMAKE_COMMAND:INTERNAL=([^\r\n]*))");
    const std::string cmake = program.search(*cache)[1];
    if (files.exists(folder + "/Makefile") || files.exists(folder + "/build.ninja")) {
      result.command = {files.is_program(cmake) ? cmake : "cmake", folder};
    }
  } else if (const auto state = files.read(folder + meson_state)) {
    // When it cannot read this file, Meson finds its compilers again and keeps the options. `--wipe` would
    // delete everything in the folder.
    prepared = replace(folder + meson_state, *state, "");
    static const Pattern source(R"re("source": *"([^"]*)")re");
    const std::string info = files.read(folder + "/meson-info/meson-info.json").value_or("");
    result.command = {"meson", "setup", "--reconfigure", folder, source.search(info)[1]};
  } else if (path_of_a_view().found_in(files.read(folder + autoconf_state).value_or(""))) {
    result.command = {"sh", "-c", "cd \"$0\" && ./config.status --recheck && ./config.status", folder};
  } else {
    return Reconfiguring();
  }
  return prepared ? Result(result) : prepared.error();
}

}  // namespace cudoctor
