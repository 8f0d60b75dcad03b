#include "run/shim_view.h"

#include <algorithm>

#include "activate/select.h"
#include "activate/view_entries.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/pattern.h"
#include "compat/releases.h"
#include "machine/store.h"
#include "plan/limits.h"
#include "run/absent_compilers.h"
#include "run/cleared_environment.h"
#include "run/cudnn_header.h"
#include "run/cure_setup.h"
#include "run/native_probe.h"
#include "run/python/python_plan.h"
#include "run/shim_program.h"
#include "run/shim_script.h"
#include "run/stray_headers.h"
#include "sys/process.h"
#include "sys/uname.h"
#include "toolchain/toolkit_path.h"

namespace cudoctor {
namespace {

/// From the table, or for a release that it does not vouch for, from nvcc itself.
std::vector<Arch> accepted_targets(const Toolkit& toolkit, const Host& host) {
  const CudaRelease* release = cuda_release(toolkit.version);
  CudaRelease known = release != nullptr ? *release : CudaRelease{.cuda = toolkit.version};
  if (!known.verified) {
    const auto listing =
        capture({toolkit.nvcc, "--list-gpu-code"}, host.environment, std::chrono::seconds(20));
    if (listing && listing->succeeded()) {
      known.archs = map_each(split_words(listing->output),
                             [](const std::string& word) { return Arch::parse(word).value_or(Arch{}); });
    }
  }
  std::vector<Arch> accepted;
  for (const Arch plain : known.archs) {
    for (const char suffix : {'\0', 'a', 'f'}) {
      if (plain && known.accepts({plain.number, suffix})) {
        accepted.push_back({plain.number, suffix});
      }
    }
  }
  std::sort(accepted.begin(), accepted.end());
  return accepted;
}

TargetPolicy target_policy(const SetupInputs& given, const Plan& plan) {
  const CudaRelease* release = cuda_release(plan.cuda);
  const Version driver = driver_cuda_of(given.inventory);
  TargetPolicy policy{.accepted = accepted_targets(*plan.toolkit, given.host),
                      .wanted = plan.archs,
                      .only_wanted = given.drop_older_targets,
                      .this_gpu_only = given.this_gpu_only && !plan.archs.empty()};
  policy.default_target = release != nullptr        ? release->default_arch
                          : policy.accepted.empty() ? Arch()
                                                    : policy.accepted.front();
  policy.wants_cubins =
      !plan.archs.empty() && (given.inventory.hardware_given || (driver && driver < plan.cuda.release()));
  policy.needs_ptx = !plan.archs.empty() && any_where(given.inventory.gpus, [&](const Gpu& gpu) {
    return gpu.capability &&
           !any_where(plan.archs, [&](Arch target) { return cubin_runs_on(target, gpu.capability); });
  });
  return policy;
}

/// The C driver beside each C++ driver counts too, since builds name either.
Strings good_compilers(const Inventory& inventory, const Toolkit& toolkit) {
  Strings good;
  for (const HostCompiler& each : inventory.compilers) {
    if (accepts_compiler(toolkit, each)) {
      append(good, {each.path, each.c_driver()});
    }
  }
  return good;
}

/// Where a prefix holds other software too, only its folder below `targets` is the toolkit's.
Strings other_toolkit_folders(const SetupInputs& given, const Toolkit& chosen) {
  const FileSystem& files = given.host.files;
  Strings roots;
  for (const Toolkit& other : given.inventory.toolkits) {
    if (other.root != chosen.root && other.complete()) {
      append(roots,
             is_shared_prefix(files, other.root) ? files.glob(other.root, "targets/*") : Strings{other.root});
    }
  }
  for (const HardCodedPath& each : given.project.paths) {
    if (!files.exists(each.root)) {
      add_once(roots, each.root);
    }
  }
  std::erase_if(roots, [&](const std::string& root) {
    return !usual_toolkit_root(root).empty() || path::within(given.host.working_folder, root);
  });
  return roots;
}

/// The compilers on PATH whose names carry a version or this machine's own triplet: `clang++-14`, and the
/// `x86_64-linux-gnu-gcc` that setuptools calls.
Strings long_compiler_names(const Host& host) {
  static const Pattern compiler(
      "^(" + this_processor() +
      R"(-(\w+-)?linux(-gnu)?-)?(gcc|g\+\+|cc|c\+\+|gfortran|clang|clang\+\+)(-\d+)?$)");
  Strings names;
  for (const std::string& folder : host.environment.list("PATH")) {
    append(names, host.files.list(folder).value_or({}));
  }
  std::erase_if(names, [](const std::string& name) { return !compiler.found_in(name); });
  return names;
}

/// By the name that a build would call each, the program that this name now means. On a machine with no
/// compiler of its own, the usual names mean the gcc that was installed for nvcc.
std::map<std::string, std::string> programs_to_shim(const SetupInputs& given, const Plan& plan) {
  Host host = given.host;
  host.environment = undone(host.environment);
  Strings names = {"gcc",     "g++",    "cc",      "c++",      "clang", "clang++", "ld",        "ld.bfd",
                   "ld.gold", "ld.lld", "ld.mold", "gfortran", "f95",   "f77",     "pkg-config"};
  for (const HostCompiler& each : given.inventory.compilers) {
    const std::string name = path::name(each.path);
    append(names, {name, replace_all(name, "g++-", "gcc-")});
  }
  append(names, long_compiler_names(host));
  std::map<std::string, std::string> programs;
  for (const std::string& name : names) {
    if (const std::string program = host.which(name); !program.empty()) {
      programs[name] = program;
    }
  }
  if (!programs.contains("g++") && !programs.contains("c++") && plan.host_compiler != nullptr &&
      is_stored_compiler(plan.host_compiler->path)) {
    const std::string folder = path::parent(plan.host_compiler->path);
    programs.insert({{"g++", folder + "/g++"},
                     {"c++", folder + "/g++"},
                     {"gcc", folder + "/gcc"},
                     {"cc", folder + "/gcc"}});
  }
  for (const auto& [name, program] : compiler_stand_ins(given, plan)) {
    programs.insert({path::name(name), program});
  }
  return programs;
}

}  // namespace

ShimSettings shim_settings(const SetupInputs& given, const Plan& plan) {
  const Toolkit& toolkit = *plan.toolkit;
  return {.cuda = toolkit.version.release(),
          .root = toolkit.root,
          .nvcc = toolkit.nvcc,
          .targets = target_policy(given, plan),
          .host_compiler = plan.host_compiler != nullptr ? plan.host_compiler->path : "",
          .good_compilers = good_compilers(given.inventory, toolkit),
          .newest_gcc = toolkit.newest_gcc,
          .newest_clang = toolkit.newest_clang,
          .other_roots = other_toolkit_folders(given, toolkit),
          .cudnn = plan.cudnn != nullptr ? plan.cudnn->header_version : Version(),
          .cures_folder = cures_folder_of(given.host),
          .backports = given.backports,
          .program = shim_program_path(given.host),
          .is_users_choice = given.inventory.request.by == "--cuda"};
}

ViewSpec view_with_shims(const SetupInputs& given, const Plan& plan, const ShimSettings& settings) {
  const Host& host = given.host;
  const std::map<std::string, std::string> programs = programs_to_shim(given, plan);
  ViewSpec spec = view_of_plan(given.inventory, plan);
  spec.key = settings.text();
  for (const auto& [name, program] : programs) {
    spec.key += name + " " + program + "\n";
  }
  const std::string gpus = given.inventory.hardware_given ? header_naming_gpus(plan.archs) : "";
  ViewEntries stand_ins = absent_header_entries(host.files, *plan.toolkit);
  if (given.version_in_cudnn_h) {
    stand_ins.merge(cudnn_h_with_version(host.files, spec));
  }
  spec.key += gpus + lent_wheel_folders(*plan.toolkit);
  for (const auto& [name, entry] : stand_ins) {
    spec.key += entry.content + name;
  }
  const std::string view = view_path(host, spec);
  const auto shim = [&](Dialect dialect, const std::string& program) {
    return ViewEntry{shim_script(settings.program, dialect, program, view), ViewEntry::Kind::program};
  };
  spec.extras = {{"bin/nvcc", shim(Dialect::nvcc, settings.nvcc)},
                 {in_view::settings, {settings.text(), ViewEntry::Kind::file}},
                 {in_view::covered_nvcc, {"", ViewEntry::Kind::file}},
                 {path::join(in_view::scons_site, "site_init.py"),
                  {std::string(scons_site_init()), ViewEntry::Kind::file}}};
  spec.extras.insert(stand_ins.begin(), stand_ins.end());
  for (const auto& [name, program] : programs) {
    spec.extras[path::join(in_view::shims, name)] = shim(name.starts_with("ld") ? Dialect::linker
                                                         : name == "pkg-config" ? Dialect::build_tool
                                                                                : Dialect::host_compiler,
                                                         program);
  }
  if (!gpus.empty()) {
    spec.extras[in_view::named_gpus] = {gpus, ViewEntry::Kind::file};
  }
  for (const std::string name : {"libcuda.so", "libnvidia-ml.so"}) {
    spec.extras[path::join(in_view::numbered_stubs, name + ".1")] = {"../" + name};
  }
  return spec;
}

}  // namespace cudoctor
