#include "run/stale_products.h"

#include <set>

#include "base/lists.h"
#include "base/path.h"
#include "base/pattern.h"
#include "binary/contents.h"
#include "binary/verdict.h"
#include "sys/folder_entries.h"

namespace cudoctor {
namespace {

/// `main` for `src/main.cu`, `main.cu.o` and `main.o`.
std::string stem_before_dots(const std::string& file) {
  const std::string name = path::name(file);
  return name.substr(0, name.find('.'));
}

/// The files of a project's folders that matter here, going by their names.
struct ProjectFiles {
  std::string build_folder;
  Strings built;
  Strings makefiles;
  Strings ninja_logs;
  std::set<std::string> source_stems;
  bool has_cuda_source = false;
  size_t entries_left = 200'000;

  void add_folder(const std::string& folder) {
    const std::vector<FolderEntry> entries = folder_entries(folder);
    // Python environments and other configured builds are not part of this one. setuptools builds below
    // `build/`.
    const bool may_be_configured = path::within(build_folder, folder) || contains(folder, "/build/temp");
    const auto marks_foreign_folder = [&](const FolderEntry& each) {
      return is_one_of(each.name, {"pyvenv.cfg", "conda-meta"}) ||
             (!may_be_configured && is_one_of(each.name, {"CMakeCache.txt", "build.ninja"}));
    };
    if (entries.size() > entries_left || any_where(entries, marks_foreign_folder)) {
      return;
    }
    entries_left -= entries.size();
    for (const FolderEntry& entry : entries) {
      // CMake keeps its test programs beside the `.dir` folders of the real targets.
      const bool is_cmake_test = folder.ends_with("/CMakeFiles") && !entry.name.ends_with(".dir");
      if (!entry.is_folder) {
        add_file(path::join(folder, entry.name), entry.name);
      } else if (!entry.name.starts_with('.') && !is_cmake_test) {
        add_folder(path::join(folder, entry.name));
      }
    }
  }

  void add_file(const std::string& file, const std::string& name) {
    if (name == ".ninja_log") {
      ninja_logs.push_back(file);
    } else if (ends_with_any(name, {"Makefile", "makefile", ".mk"})) {
      makefiles.push_back(file);
    } else if (ends_with_any(name, {".cu", ".c", ".cc", ".cpp", ".cxx"})) {
      source_stems.insert(stem_before_dots(name));
      has_cuda_source = has_cuda_source || name.ends_with(".cu");
    } else if (!contains(name, ".") || ends_with_any(name, {".o", ".out", ".so", ".a", ".exe", ".x"})) {
      built.push_back(file);
    }
  }

  /// Generators of Makefiles put the target's name before the source's, or a tag behind it.
  bool has_source_of_object(const std::string& file) const {
    const std::string stem = stem_before_dots(file);
    return contains(file, "/CMakeFiles/") || contains(file, ".cu.o") || source_stems.contains(stem) ||
           source_stems.contains(stem.substr(stem.rfind('-') + 1)) ||
           source_stems.contains(stem.substr(0, stem.rfind('_')));
  }

  /// nvcc leaves the name of each source in the symbol table, as
  /// `tmpxft_0000a1b2_00000000-6_main.cudafe1.cpp`.
  bool has_source_of(const std::string& file, const BinaryContents& contents, const FileSystem& files) const {
    static const Pattern compiled_source(R"(tmpxft_[0-9a-f]+_[0-9a-f]+-\d+_([^\x00.]+)\.)");
    if (file.ends_with(".o") && has_source_of_object(file)) {
      return true;
    }
    const std::string whole = contents.elf ? "" : files.read(file, 64 << 20).value_or("");
    const std::vector<Match> sources =
        compiled_source.search_all(contents.elf ? contents.elf->section(".strtab").bytes : whole);
    if (sources.empty()) {  // It was stripped.
      return (contents.binary.kind == Binary::Kind::program && has_cuda_source) ||
             source_stems.contains(std::string(without_prefix(stem_before_dots(file), "lib")));
    }
    return any_where(sources, [&](const Match& source) { return source_stems.contains(source[1]); });
  }
};

bool built_with_other_toolkit(const Binary& binary, const Version& cuda) {
  return binary.built_with ? binary.built_with != cuda : binary.cuda && binary.cuda.major() != cuda.major();
}

/// Empty if the file can stay.
std::string why_stale(Binary binary, const Plan& plan) {
  if (built_with_other_toolkit(binary, plan.cuda.release())) {
    return "was built with CUDA " + (binary.built_with ? binary.built_with : binary.cuda).str();
  }
  // The shim does not change code that is meant for `sm_90a` alone, so remaking it would not help.
  std::erase_if(binary.code.groups, [](const CodeGroup& group) {
    return any_where(group.cubins, [](Arch each) { return each.suffix != 0; });
  });
  Inventory machine;
  machine.gpus = map_each(plan.archs, [](Arch each) { return Gpu{.capability = each}; });
  judge_device_code(binary, machine, {});
  const GpuVerdict* failure = first_where(binary.verdicts, &GpuVerdict::fails);
  return failure != nullptr ? "has no code for " + failure->gpu.sm() : "";
}

bool runs_a_build_tool(const Invocation& invocation, const FileSystem& files) {
  const std::string& folder = invocation.build_folder;
  const bool builds_package = invocation.uses("pip") && files.exists(folder + "/setup.py") &&
                              any_where(invocation.words, [](const std::string& word) {
                                return is_one_of(word, {".", "./", "setup.py"});
                              });
  return invocation.uses("make") || invocation.uses("ninja") || builds_package ||
         has(invocation.words, "--build") || (invocation.uses("meson") && has(invocation.words, "compile"));
}

/// The subfolder of the build folder that holds a file; empty for the folder's own files.
std::string top_folder_of(const std::string& file, const std::string& build_folder) {
  const std::string_view below = without_prefix(file, build_folder + "/");
  return std::string(below.substr(0, below.find('/') + 1));
}

Strings double_colon_targets(const FileSystem& files, const Strings& makefiles) {
  static const Pattern rule(R"((?m)^([^\t#=:\n][^#=:\n]*)::(?:[^=:]|$))");
  Strings targets;
  for (const std::string& makefile : makefiles) {
    const std::string text = files.read(makefile).value_or("");
    for (const Match& match : rule.search_all(text)) {
      append(targets, split_words(match[1]));
    }
  }
  return targets;
}

}  // namespace

std::string StaleProducts::note() const {
  return fmt::format("asking the build to remake {}, because {}", count_of(files.size(), "file"), reason);
}

StaleProducts find_stale_products(const Host& host, const Invocation& invocation, const Plan& plan,
                                  const Lessons& lessons) {
  const FileSystem& files = host.files;
  if (plan.toolkit == nullptr || !runs_a_build_tool(invocation, files)) {
    return {};
  }
  const std::string& folder = invocation.build_folder;
  ProjectFiles project{folder};
  // A build folder such as `build/` usually has its sources in the folder above it.
  const bool is_below = path::within(folder, host.working_folder);
  project.add_folder(is_below ? host.working_folder : folder);
  if (files.exists(folder + "/config.status") && !files.exists(folder + "/configure")) {
    project.add_folder(path::parent(folder));
  }
  const std::set<std::string> built(project.built.begin(), project.built.end());

  StaleProducts stale{.ninja_logs = project.ninja_logs};
  std::erase_if(stale.ninja_logs, [&](const std::string& log) { return !path::within(log, folder); });
  Strings mixed_folders;
  Strings host_objects;
  for (const std::string& file : built) {
    const bool is_candidate = path::within(file, folder) && files.link_target(file).empty() &&
                              looks_like_binary(file, files.head(file, ElfTarget::header_size));
    const auto contents = is_candidate ? read_binary(files, file) : Error{};
    const bool has_private_kernels = contents && contents->binary.built_with && plan.cuda >= Version(13) &&
                                     files.info(file).modified_ns < lessons.kernels_shared_ns;
    const std::string why = has_private_kernels ? "was compiled with private kernels"
                            : contents          ? why_stale(contents->binary, plan)
                                                : "";
    if (!why.empty() && project.has_source_of(file, *contents, files)) {
      const bool is_object = file.ends_with(".o");
      if (stale.reason.empty() || (is_object && !contains(stale.reason, ".o "))) {
        stale.reason = fmt::format("{} {}", without_prefix(file, folder + "/"), why);
      }
      stale.files.push_back(file);
      if (is_object && built_with_other_toolkit(contents->binary, plan.cuda.release())) {
        add_once(mixed_folders, top_folder_of(file, folder));
      }
    } else if (contents && file.ends_with(".o") && project.has_source_of_object(file)) {
      host_objects.push_back(file);
    }
  }
  // An object of the host compiler does not say which CUDA headers it saw, and CUDA's structs change.
  for (const std::string& file : host_objects) {
    if (has(mixed_folders, top_folder_of(file, folder)) ||
        files.info(file).modified_ns < lessons.switched_ns) {
      stale.reason = stale.reason.empty() ? "the toolkit has changed" : stale.reason;
      stale.files.push_back(file);
    }
  }
  if (!stale.files.empty()) {
    stale.double_colon_rules = double_colon_targets(files, project.makefiles);
  }
  return stale;
}

}  // namespace cudoctor
