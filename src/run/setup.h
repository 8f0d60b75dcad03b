/// All that `run` decides before it starts a command.
#pragma once

#include <string>

#include "plan/planner.h"
#include "project/project.h"
#include "sys/mount_namespace.h"

namespace cudoctor {

/// What a command is set up from. `host` is where views are kept and what the command would inherit.
struct SetupInputs {
  const Host& host;
  const Inventory& inventory;
  const Project& project;
  std::string scratch;  ///< a folder that lasts as long as the run; empty for a dry run, which writes nothing
  bool may_use_namespace = true;
  bool drop_older_targets = false;
  bool backports = true;
  bool this_gpu_only = false;
  /// Also redirects the right nvcc where the build calls it by its path, so that the shim sees it fail.
  bool watch_every_nvcc = false;
  Strings absent_compilers;  ///< that an earlier attempt could not start
  bool version_in_cudnn_h = false;

  bool is_dry() const { return scratch.empty(); }
};

struct RunSetup {
  Strings command;
  Environment environment;
  Mounts mounts;
  std::string view;                 ///< empty without a toolkit
  bool has_unwatched_nvcc = false;  ///< the build calls the right nvcc by its path, past the shim
  Strings notes;                    ///< a line for each thing that is changed
};

/// With a plan that has no toolkit, only the loader's path is seen to.
Result<RunSetup> make_run_setup(const SetupInputs& given, const Plan& plan, const Strings& command);

}  // namespace cudoctor
