#include "run/setup_search.h"

#include "base/lists.h"
#include "base/path.h"
#include "base/pattern.h"
#include "install/install.h"
#include "run/absent_compilers.h"
#include "run/cudnn_header.h"
#include "run/host_compiler_option.h"
#include "run/reconfigure.h"
#include "run/scratch_folder.h"
#include "sys/console.h"

namespace cudoctor {
namespace {

std::string identity_of(const Plan& plan) {
  return plan.toolkit == nullptr
             ? ""
             : plan.toolkit->root + "\n" + (plan.cudnn != nullptr ? plan.cudnn->header : "");
}

/// Whether `whole` has the toolkit and the cuDNN of `plan`. It may also have one that `plan` does without.
bool is_part_of(const Plan& plan, const Plan& whole) {
  return (plan.toolkit == nullptr ||
          (whole.toolkit != nullptr && whole.toolkit->root == plan.toolkit->root)) &&
         (plan.cudnn == nullptr || (whole.cudnn != nullptr && whole.cudnn->header == plan.cudnn->header));
}

bool asks_for_parts(const Needs& needs) {
  return !needs.parts.empty() || !needs.cudnn.empty() || needs.wants_cudnn;
}

bool is_compile(const FailedAttempt& failure, const FileSystem& files) {
  return failure.call && can_be_tried(*failure.call, files) && may_depend_on_toolkit(*failure.call);
}

/// The one around the failed call, or else the command's own build folder; empty if neither is configured.
std::string configured_folder_of(const FailedAttempt& failure, const FileSystem& files) {
  const std::string around = failure.call ? configured_folder_around(files, failure.call->folder) : "";
  const std::string& own = failure.attempt->project.invocation.build_folder;
  return around.empty() && configured_folder_around(files, own) == own ? own : around;
}

std::string what_failed(const FailedAttempt& failure) {
  const std::string release = failure.attempt->chosen.plan.cuda.release().str();
  return !failure.call                   ? "the build fails with CUDA " + release
         : failure.call->sources.empty() ? "a link fails with CUDA " + release
                                         : fmt::format("{} does not compile with CUDA {}",
                                                       path::name(failure.call->sources.front()), release);
}

}  // namespace

SharedAttempt SetupSearch::attempt_with(const Lessons& lessons) const {
  const auto attempt = maker_.with(lessons);
  if (!attempt) {
    say_lines(attempt.error().message);
  }
  return attempt && (*attempt)->chosen.refusal.empty() ? *attempt : nullptr;
}

CallTrial SetupSearch::try_compiles(const Attempt& candidate) const {
  const FileSystem& files = maker_.host().files;
  for (const FailedAttempt& each : compiles_) {
    if (each.call && can_be_tried(*each.call, files)) {
      CallTrial trial = try_call(*each.call, each.attempt->setup, candidate.setup, files, maker_.scratch());
      if (!trial.passed) {
        return trial;
      }
    }
  }
  return {true};
}

SharedAttempt SetupSearch::with_same_toolkit(const FailedAttempt& failure) const {
  const Attempt& failed = *failure.attempt;
  Lessons lessons = failed.lessons;
  for (const std::string& name : failure.call ? Strings() : compilers_not_started(failure.launched.output)) {
    add_once(lessons.absent_compilers, name);
  }
  if (!failure.call && !lessons.version_in_cudnn_h && misses_version_in_cudnn_h(*failure.launched.log)) {
    lessons.version_in_cudnn_h = true;
    lessons.folder_to_reconfigure = configured_folder_of(failure, maker_.host().files);
  }
  if (failure.call && failure.call->lacks_private_kernel && lessons.kernels_shared_ns == 0) {
    lessons.kernels_shared_ns = time_of_files(maker_.host().files, maker_.scratch());
  }
  if (lessons.text() != failed.lessons.text()) {
    const SharedAttempt supplied = attempt_with(lessons);
    if (supplied && supplied->setup.notes != failed.setup.notes) {
      return supplied;
    }
  }
  static const Pattern nvcc_error(
      R"((?m)^nvcc fatal|^ptxas.*error|\.cuh?(\(\d+\)|:\d+:\d+): .*error|: ld returned)");
  if (!failure.call && failed.setup.has_unwatched_nvcc && nvcc_error.found_in(failure.launched.output)) {
    lessons.watch_every_nvcc = true;
    const SharedAttempt watched = attempt_with(lessons);
    const bool differs =
        watched && (!watched->setup.mounts.empty() || watched->setup.command != failed.setup.command ||
                    watched->setup.environment.get("MAKEFLAGS") != failed.setup.environment.get("MAKEFLAGS"));
    return differs ? watched : nullptr;
  }
  if (failure.cause() == "arch-too-low-for-feature" && !lessons.drop_older_targets &&
      !failed.chosen.plan.archs.empty()) {
    lessons.drop_older_targets = true;
    const SharedAttempt newer = attempt_with(lessons);
    return newer && try_compiles(*newer).passed ? newer : nullptr;
  }
  return nullptr;
}

Lessons SetupSearch::lessons_for(const FailedAttempt& failure, const Plan& plan) const {
  const Attempt& failed = *failure.attempt;
  const FileSystem& files = maker_.host().files;
  const Toolkit* old = failed.chosen.plan.toolkit;
  Lessons lessons = failed.lessons;
  for (const std::string& part : learnt_.parts) {
    add_once(lessons.parts, part);
  }
  lessons.cudnn = plan.cudnn != nullptr ? Version(plan.cudnn->header_version.major()) : Version();
  lessons.folder_to_reconfigure = configured_folder_of(failure, files);
  if (old != nullptr && old->root == plan.toolkit->root) {
    return lessons;
  }
  lessons.toolkit = plan.toolkit->root;
  lessons.reason = what_failed(failure);
  const Constraint* broken = first_where(
      learnt_.cuda, [&](const Constraint& each) { return !each.allows(failed.chosen.plan.cuda); });
  lessons.reason += broken != nullptr ? ", because " + broken->reason : "";
  if (old != nullptr) {
    add_once(lessons.failed_toolkits, old->root);
  }
  lessons.switched_ns = time_of_files(files, maker_.scratch());
  return lessons;
}

SharedAttempt SetupSearch::with_installed(const FailedAttempt& failure, const Plans& plans) {
  constexpr size_t most_tried = 8;
  for (const Plan& plan : plans) {
    if (plan.install || tried_.size() >= most_tried || hopeless_.contains(plan.cuda.release()) ||
        !tried_.insert(identity_of(plan)).second) {
      continue;
    }
    SharedAttempt candidate = attempt_with(lessons_for(failure, plan));
    if (candidate == nullptr || candidate->chosen.plan.cuda != plan.cuda) {
      continue;
    }
    const CallTrial trial = try_compiles(*candidate);
    if (trial.passed) {
      return candidate;
    }
    say(fmt::format("tried the failed call with CUDA {}, and it fails there too", plan.cuda.release().str()));
    Needs lacking = needs_of_errors(trial.errors);
    if (asks_for_parts(lacking)) {
      lacking.cuda.clear();
      learnt_.add(lacking);
      lacking_parts_.insert(plan.cuda.release());
    } else {
      hopeless_.insert(plan.cuda.release());
    }
  }
  return nullptr;
}

bool SetupSearch::install_candidate(const FailedAttempt& failure, const Plans& plans) {
  const Version present = failure.attempt->chosen.plan.cuda.release();
  const bool may_guess = failure.call && is_about_cccl(failure.call->errors);
  const auto best = std::find_if(plans.begin(), plans.end(), [&](const Plan& plan) {
    const bool is_far_enough = plan.cuda > present || plan.cuda.major() < present.major();
    return plan.install && !hopeless_.contains(plan.cuda.release()) &&
           (plan.toolkit != nullptr ? has_evidence_ || lacking_parts_.contains(plan.cuda.release())
                                    : !installed_majors_.contains(plan.cuda.major()) &&
                                          (has_evidence_ || (may_guess && is_far_enough)));
  });
  if (best == plans.end()) {
    return false;
  }
  Plans rest(best, plans.end());
  if (!has_evidence_) {
    rest.front().lack =
        fmt::format("{}, and the Thrust and CUB of {} may suit it", what_failed(failure), best->cuda.str());
  }
  if (!maker_.may_install()) {
    say_lines(fmt::format("{}\n  get it with `{}`, or pass --install", rest.front().lack,
                          best->install->command()));
    return false;
  }
  installed_majors_.insert(best->cuda.major());
  const Status installed = maker_.install(rest, failure.attempt->project);
  if (!installed) {
    say_lines(installed.error().message);
  }
  return bool(installed);
}

SharedAttempt SetupSearch::next(const FailedAttempt& failure) {
  // An older nvcc ignores this variable, and would quietly compile for this machine instead.
  if (const std::string named = maker_.host().environment.get("NVCC_CCBIN");
      !named.empty() && !is_replaceable_compiler(named)) {
    return nullptr;
  }
  const Plan& failed_plan = failure.attempt->chosen.plan;
  const bool can_try = is_compile(failure, maker_.host().files);
  if (can_try) {
    compiles_.insert(compiles_.begin(), failure);
  }
  if (SharedAttempt same = with_same_toolkit(failure)) {
    return same;
  }
  const Needs shown = needs_of_failure(failure);
  if (!can_try && shown.cuda.empty() && !asks_for_parts(shown)) {
    return nullptr;
  }
  learnt_.add(shown);
  learnt_.add({.wants_cudnn = bool(failure.attempt->lessons.cudnn), .parts = failure.attempt->lessons.parts});
  tried_ = {identity_of(failed_plan)};
  if (!asks_for_parts(shown)) {
    hopeless_.insert(failed_plan.cuda.release());
  }
  constexpr int most_installs = 3;
  SharedAttempt surveyed = failure.attempt;
  for (int installs = 0; surveyed != nullptr; ++installs) {
    const auto make_plans = [&] {
      Needs needs = surveyed->needs;
      needs.add(learnt_);
      Plans plans = plan(surveyed->inventory, surveyed->request, needs);
      std::erase_if(plans, [](const Plan& each) {
        return each.given_up != Plan::GivenUp::nothing || !each.conflict.empty();
      });
      return plans;
    };
    const Plans plans = make_plans();
    if (installs == 0) {
      has_evidence_ =
          !any_where(plans, [&](const Plan& each) { return !each.install && is_part_of(each, failed_plan); });
    }
    if (!can_try && !has_evidence_) {
      return nullptr;
    }
    if (SharedAttempt found = with_installed(failure, plans)) {
      return found;
    }
    if (installs == most_installs || !install_candidate(failure, make_plans())) {
      return nullptr;
    }
    tried_.clear();
    surveyed = attempt_with(failure.attempt->lessons);
  }
  return nullptr;
}

bool SetupSearch::is_no_better(const FailedAttempt& later, const FailedAttempt& earlier) const {
  const FileSystem& files = maker_.host().files;
  if (later.attempt->chosen.plan.cuda == earlier.attempt->chosen.plan.cuda ||
      earlier.attempt->setup.view.empty()) {
    return false;
  }
  if (later.call && can_be_tried(*later.call, files)) {
    return try_call(*later.call, later.attempt->setup, earlier.attempt->setup, files, maker_.scratch())
        .passed;
  }
  const auto summary = [](const FailedAttempt& each) {
    return each.findings.empty() ? "" : each.findings.front().summary;
  };
  return later.while_reconfiguring ||
         (later.call.has_value() == earlier.call.has_value() && summary(later) == summary(earlier));
}

}  // namespace cudoctor
