#include "run/attempt.h"

#include "base/lists.h"
#include "base/path.h"
#include "compat/backports.h"
#include "install/install.h"
#include "plan/needs.h"
#include "run/cure_setup.h"
#include "run/python/loaded_libraries.h"
#include "run/python/python_plan.h"
#include "run/reconfigure.h"
#include "run/scratch_folder.h"
#include "run/shared_kernels.h"
#include "run/shim_program.h"
#include "sys/console.h"

namespace cudoctor {
namespace {

Needs needs_before_build(const Project& project, Inventory& inventory, const Host& host) {
  const Needs of_python = plan_for_python(inventory, project, host);
  Needs needs = needs_of(
      {.required = project.required, .uses_torch = project.uses_torch, .dependencies = project.dependencies},
      inventory);
  needs.parts_in_headers = parts_in_headers(inventory, host.files);
  needs.add(of_python);
  return needs;
}

Needs needs_of_lessons(const Lessons& lessons) {
  Needs needs{.wants_cudnn = lessons.version_in_cudnn_h, .parts = lessons.parts};
  if (lessons.cudnn) {
    needs.cudnn = {
        {lessons.cudnn, lessons.cudnn, "an earlier build needed it", "ask for another with --cudnn"}};
  }
  return needs;
}

/// Whether a shim can supply this removed API, whatever the options of the call are.
bool is_backported(const ApiUse& use) {
  const Backport* backport = find_backport(use.name);
  return use.entry.removed && backport != nullptr && backport->not_with.empty();
}

Needs needs_of_sources(const Project& project, const Inventory& inventory, bool backports) {
  Project scanned{.uses = project.uses, .libraries = project.libraries};
  for (ApiUse& use : scanned.uses) {
    use.entry.removed = backports && is_backported(use) ? Version() : use.entry.removed;
  }
  return needs_of(scanned, inventory);
}

bool needs_a_backport(const Project& project, const Plan& plan) {
  const Version cudnn = plan.cudnn != nullptr ? plan.cudnn->header_version : Version();
  return any_where(project.uses, [&](const ApiUse& use) {
    return is_backported(use) && use.entry.removed <= (use.entry.cudnn ? cudnn : plan.cuda);
  });
}

bool falls_short(const Plan& plan) {
  return plan.install || !plan.conflict.empty();
}

}  // namespace

bool can_ask_user() {
  return is_terminal(Stream::input) && is_terminal(Stream::error);
}

bool AttemptMaker::may_install() const {
  return !request_.show && (request_.install || can_ask_user());
}

Status AttemptMaker::install(Plans plans, const Project& project) const {
  say(plans.front().lack);
  const Strings named = parts_named_by(project);
  for (Plan& each : plans) {
    for (const std::string& part : each.install ? named : Strings()) {
      add_once(each.install->parts, part);
    }
  }
  return install_best(host_, plans, !request_.install);
}

/// The Python that the command names is the one whose torch counts.
Status AttemptMaker::make_plans(Attempt& attempt, bool from_sources) const {
  const Project& project = attempt.project;
  Host host = host_;
  if (const std::string& python = project.invocation.python; contains(python, "/")) {
    host.environment.set("PATH", path::parent(host.absolute(python)) + ":" + host.environment.get("PATH"));
  }
  auto inventory = request_.examine(host, project.invocation.build_folder);
  if (!inventory) {
    return inventory.error();
  }
  if (!inventory->request_error.empty() && !Version::parse(inventory->request.cuda)) {
    return Error{inventory->request_error};
  }
  attempt.inventory = std::move(*inventory);
  attempt.request = plan_request_for(attempt.inventory, host_, project, attempt.lessons, request_.cudnn);
  attempt.needs = needs_before_build(project, attempt.inventory, host_);
  Needs needs = attempt.needs;
  Lessons lessons = attempt.lessons;
  lessons.cudnn = attempt.request.choice.cudnn ? Version() : lessons.cudnn;
  needs.add(needs_of_lessons(lessons));
  if (from_sources) {
    // Autoconf records a compiler's bare name, so a plain `make` after it would miss the shims.
    const bool has_shims = !project.invocation.only_configures() || !project.invocation.uses("configure");
    needs.add(needs_of_sources(project, attempt.inventory, request_.backports && has_shims));
  }
  attempt.plans = plan(attempt.inventory, attempt.request, needs);
  return done;
}

Result<SharedAttempt> AttemptMaker::set_up(const SharedAttempt& attempt,
                                           const std::string& failed_install) const {
  const Project& project = attempt->project;
  Lessons& lessons = attempt->lessons;
  const std::string old_view = view_that_configured(host_, project);
  const bool may_reconfigure = !old_view.empty() || !lessons.folder_to_reconfigure.empty();
  attempt->chosen = choose_plan(attempt->plans, attempt->request, attempt->inventory, host_, project,
                                failed_install, may_reconfigure);
  if (!attempt->chosen.refusal.empty()) {
    return attempt;
  }
  if (attempt->chosen.must_reconfigure && lessons.folder_to_reconfigure.empty()) {
    lessons.folder_to_reconfigure = project.invocation.build_folder;
    lessons.switched_ns = time_of_files(host_.files, scratch_);
  }
  auto setup = make_run_setup({.host = writable_host_,
                               .inventory = attempt->inventory,
                               .project = project,
                               .scratch = scratch_,
                               .may_use_namespace = request_.use_namespace,
                               .drop_older_targets = lessons.drop_older_targets,
                               .backports = request_.backports,
                               .this_gpu_only = request_.this_gpu_only,
                               .watch_every_nvcc = lessons.watch_every_nvcc,
                               .absent_compilers = lessons.absent_compilers,
                               .version_in_cudnn_h = lessons.version_in_cudnn_h && request_.backports},
                              attempt->chosen.plan, request_.command);
  if (!setup) {
    return setup.error();
  }
  if (request_.this_gpu_only && attempt->inventory.gpus.empty()) {
    return Error{
        "--this-gpu-only needs a GPU, and none was found: name yours with --gpu, such as `--gpu 8.6`"};
  }
  attempt->setup = std::move(*setup);
  if (lessons.kernels_shared_ns != 0 && request_.backports && attempt->chosen.plan.cuda >= Version(13)) {
    share_kernels(attempt->setup.environment);
    attempt->setup.notes.emplace_back(
        "let kernels be launched from other files and libraries, as before CUDA 13");
  }
  set_up_cures(attempt->setup, host_, project);
  if (!old_view.empty() && !scratch_.empty() && !attempt->setup.view.empty()) {
    (void)repair_shims(host_.files, old_view, shim_program_path(writable_host_));
  }
  return attempt;
}

Result<SharedAttempt> AttemptMaker::first() const {
  const auto attempt = std::make_shared<Attempt>();
  const Project& project = attempt->project = scan_project(host_, host_.working_folder, request_.command);
  attempt->lessons = read_lessons(host_.files, lessons_file(writable_host_, project));
  // Where a failed compile cannot lead to a new start, the sources are all that there is to go by.
  const Invocation& invocation = project.invocation;
  const bool from_sources = !request_.retry && (!invocation.is_repeatable || invocation.only_configures()) &&
                            project.configured_file.empty() && view_that_configured(host_, project).empty() &&
                            attempt->lessons.toolkit.empty();
  Status planned = make_plans(*attempt, from_sources);
  const auto replan_if_short = [&] {
    if (planned && from_sources && falls_short(attempt->plans.front())) {
      planned = make_plans(*attempt, false);
    }
  };
  if (!request_.install) {
    replan_if_short();
  }
  if (planned && request_.install && !request_.show &&
      install_loaded_libraries(host_, invocation, attempt->inventory)) {
    planned = make_plans(*attempt, false);
  }
  Status installed = done;
  const bool is_needed =
      request_.install || !invocation.tools.empty() || !attempt->request.choice.cuda.empty();
  if (planned && is_needed && may_install() && attempt->plans.front().install) {
    installed = install(attempt->plans, project);
    planned = make_plans(*attempt, from_sources);
  }
  if (!request_.show) {
    replan_if_short();
  }
  // A backport reaches only the calls that a shim sees, and this command gets no second start.
  if (planned && from_sources && request_.backports && needs_a_backport(project, attempt->plans.front())) {
    attempt->lessons.watch_every_nvcc = true;
  }
  return planned ? set_up(attempt, installed ? "" : installed.error().message) : planned.error();
}

Result<SharedAttempt> AttemptMaker::with(const Lessons& lessons) const {
  const auto attempt = std::make_shared<Attempt>();
  attempt->project = scan_project(host_, host_.working_folder, request_.command);
  attempt->lessons = lessons;
  const Status planned = make_plans(*attempt, false);
  return planned ? set_up(attempt, "") : planned.error();
}

}  // namespace cudoctor
