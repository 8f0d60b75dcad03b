#include "run/setup.h"

#include "activate/select.h"
#include "base/lists.h"
#include "base/path.h"
#include "binary/spare_copies.h"
#include "run/cleared_environment.h"
#include "run/compiler_variables.h"
#include "run/hard_coded.h"
#include "run/loader_path.h"
#include "run/python/python_setup.h"
#include "run/search_variables.h"
#include "run/shim_program.h"
#include "run/shim_view.h"

namespace cudoctor {
namespace {

/// A build gets a run path instead, and a program what `mend_loader_path` finds it to lack. The toolkit's
/// folder stays where it replaces another's, and for a script, whose programs cannot be seen.
void limit_loader_change(ListChange& change, const SetupInputs& given) {
  const Invocation& invocation = given.project.invocation;
  const bool has_wheels = any_where(given.inventory.python.site_dirs, [&](const std::string& site) {
    return !wheel_library_folders(given.host.files, site).empty();
  });
  if (!invocation.is_build && given.inventory.request.cuda.empty()) {
    change.set_aside.clear();
  }
  const bool opaque = invocation.tools.empty() && (invocation.is_build || !invocation.python.empty());
  if (change.set_aside.empty() && (!opaque || has_wheels)) {
    change.added.clear();
  }
}

void note_variables(Strings& notes, const EnvironmentChange& change, const SetupInputs& given,
                    const Toolkit& toolkit) {
  for (const auto& [name, list] : change.lists) {
    for (const auto& [entry, module] : list.set_aside) {
      notes.push_back(fmt::format("took {} out of {}", entry, name));
    }
  }
  const std::string compiler = given.host.environment.get("CUDAHOSTCXX");
  if (const auto ours = change.values.find("CUDAHOSTCXX");
      ours != change.values.end() && !compiler.empty() && ours->second != compiler) {
    notes.push_back("overrode CUDAHOSTCXX=" + compiler);
  }
  for (const ToolkitVariable& each : given.inventory.toolkit_variables) {
    if (change.values.contains(each.name) &&
        (each.root != toolkit.root || each.state != ToolkitVariable::State::valid)) {
      notes.push_back(fmt::format("overrode {}={}", each.name, each.value));
    }
  }
}

Status select_toolkit(RunSetup& setup, const SetupInputs& given, const Plan& plan) {
  const Host& host = given.host;
  ShimSettings settings = shim_settings(given, plan);
  const std::vector<HardCodedPath> stubborn = stubborn_paths(given, plan, settings);
  settings.may_mix = names_other_toolkit(given, plan, stubborn);
  const ViewSpec spec = view_with_shims(given, plan, settings);
  setup.view = settings.view = view_path(host, spec);
  if (const Status kept = given.is_dry() ? done : keep_shim_program(host, settings.program); !kept) {
    return kept.error();
  }
  if (const auto made = given.is_dry() ? Result(setup.view) : make_view(host, spec); !made) {
    return made.error();
  }
  if (spec.extras.contains("include/cudnn.h")) {
    setup.notes.emplace_back("put cuDNN's version into cudnn.h, where this build looks for it");
  }
  EnvironmentChange change = selecting(host, given.inventory, spec, setup.view).change;
  keep_users_compilers(change, host);
  reach_tools_with_own_environment(change, host, given.project.invocation, setup.view);
  change.values[run_view_variable] = setup.view;
  Strings& programs = change.lists["PATH"].added;
  programs.insert(programs.begin() + 1, path::join(setup.view, in_view::shims));
  for (const auto& [name, folders] : search_folders(setup.view, host.files)) {
    // `selecting` has decided whether the view goes before or after the user's own folders.
    ListChange& list = change.lists[name];
    (list.added.empty() ? list.appended : list.added) = folders;
  }
  // CMake's `find_path` and `find_library` do not read the compiler's variables.
  change.lists["CMAKE_INCLUDE_PATH"].added = {setup.view + "/include"};
  change.lists["CMAKE_LIBRARY_PATH"].added = {setup.view + "/lib64", setup.view + "/lib64/stubs"};
  for (const std::string& name : given.project.toolkit_variables) {
    change.values[name] = setup.view;
    setup.notes.push_back(fmt::format("set {}, which the build takes the toolkit from", name));
  }
  // Meson would record the bare name, and a later plain `ninja` would then miss the shims.
  for (const auto& [variable, name] : {std::pair("CC", "cc"), {"CXX", "c++"}}) {
    const std::string shim = path::join(in_view::shims, name);
    if ((given.project.invocation.uses("meson") ||
         host.files.is_folder(given.project.invocation.build_folder + "/meson-private")) &&
        !host.environment.is_set(variable) && spec.extras.contains(shim)) {
      change.values[variable] = path::join(setup.view, shim);
    }
  }
  limit_loader_change(change.lists["LD_LIBRARY_PATH"], given);
  note_variables(setup.notes, change, given, *plan.toolkit);
  setup.environment = applied(change, undone(host.environment));
  SetupInputs watching = given;
  watching.watch_every_nvcc = true;
  setup.has_unwatched_nvcc = stubborn_paths(watching, plan, settings).size() > stubborn.size();
  hold_against(setup, given, plan, stubborn);
  return done;
}

}  // namespace

Result<RunSetup> make_run_setup(const SetupInputs& given, const Plan& plan, const Strings& command) {
  RunSetup setup{command, given.host.environment};
  if (plan.toolkit != nullptr) {
    if (const Status selected = select_toolkit(setup, given, plan); !selected) {
      return selected.error();
    }
  }
  if (const Status prepared = set_up_python(setup, given, plan); !prepared) {
    return prepared.error();
  }
  if (const Status mended = mend_loader_path(setup, given); !mended) {
    return mended.error();
  }
  return setup;
}

}  // namespace cudoctor
