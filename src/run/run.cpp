#include "run/run.h"

#include <array>

#include "base/lists.h"
#include "diagnose/judge.h"
#include "install/install.h"
#include "plan/needs.h"
#include "run/cure_setup.h"
#include "run/python/install_check.h"
#include "run/reconfigure.h"
#include "run/remake.h"
#include "run/scratch_folder.h"
#include "run/setup_search.h"
#include "run/shim.h"
#include "sys/console.h"
#include "sys/write.h"

namespace cudoctor {
namespace {

StaleProducts stale_products_of(const Attempt& attempt, const Host& host) {
  return find_stale_products(host, attempt.project.invocation, attempt.chosen.plan, attempt.lessons);
}

/// What the sources seem to need and the plan does not give. Only the build can show whether it matters.
Strings doubts_about(const Attempt& attempt, const Plan& plan) {
  Strings doubts;
  for (const Constraint& each : needs_of({.uses = attempt.project.uses}, attempt.inventory).cuda) {
    if (plan.cuda && !each.allows(plan.cuda)) {
      doubts.push_back(each.reason + "; that matters only if the call fails and no cure helps");
    }
  }
  return doubts;
}

int show_dry_run(const RunRequest& request, const Host& host) {
  const auto attempt = AttemptMaker(request, host, host, "").first();
  if (!attempt) {
    say_lines(attempt.error().message);
    return exit_not_started;
  }
  const Attempt& made = **attempt;
  const Plan& ideal = made.plans.front();
  DryRun found{
      .plan = ideal, .refusal = made.chosen.refusal, .cures = cures_remembered_for(host, made.project)};
  append(found.plan.caveats, doubts_about(made, ideal));
  if (const std::string file = lessons_file(host, made.project); host.files.exists(file)) {
    found.remembered = file;
  }
  // Without the toolkit, the set-up at hand is a makeshift and not the plan's.
  if (ideal.toolkit != nullptr || !made.project.invocation.is_build) {
    found.changes = made.setup.notes;
    if (const std::string& folder = made.lessons.folder_to_reconfigure; !folder.empty()) {
      found.changes.push_back(fmt::format("configure {} again", folder));
    }
    if (const StaleProducts stale = stale_products_of(made, host); !stale.files.empty()) {
      found.changes.push_back(stale.note());
    }
  }
  request.show(found);
  return ideal.conflict.empty() && (made.chosen.refusal.empty() || ideal.install) ? 0 : 1;
}

bool user_wants_restart() {
  print(Stream::error, "Run the command again from its start? [y/N] ");
  const auto input = Descriptor::open_input("-");
  std::array<char, 256> line{};
  const size_t count = input ? input->read_some(line).value_or(0) : 0;
  return is_one_of(lower(trim({line.data(), count})), {"y", "yes"});
}

/// Runs the command, and again with another set-up for as long as that gets further.
class Session {
 public:
  Session(const RunRequest& request, const Host& host, const Host& writable_host, const std::string& scratch)
      : request_(request),
        host_(host),
        writable_host_(writable_host),
        maker_(request, host, writable_host, scratch) {}

  Result<ChildEnd> run() {
    const auto first = maker_.first();
    if (!first || !(*first)->chosen.refusal.empty()) {
      return first ? Error{(*first)->chosen.refusal} : first.error();
    }
    for (SharedAttempt attempt = *first;;) {
      FailedAttempt outcome{attempt};
      if (const Status started = carry_out(outcome); !started) {
        return started.error();
      }
      const Launched& launched = outcome.launched;
      if (!launched.log) {
        return launched.end;
      }
      outcome.findings = diagnose(*attempt, *launched.log);
      failures_.push_back(outcome);
      constexpr size_t most_attempts = 6;
      const bool may_search =
          failures_.size() < most_attempts && (attempt->project.invocation.is_build || request_.retry);
      attempt = may_search ? search_.next(outcome) : nullptr;
      if (attempt == nullptr) {
        return give_up();
      }
      remember(*attempt);
      if (!may_restart(*attempt)) {
        return launched.end;
      }
    }
  }

 private:
  void remember(const Attempt& attempt) const {
    write_lessons(host_.files, lessons_file(writable_host_, attempt.project), attempt.lessons);
  }

  void announce(const Attempt& attempt) const {
    const Plan& plan = attempt.chosen.plan;
    for (const std::string& warning : attempt.chosen.warnings) {
      say_lines("warning: " + warning);
    }
    if (plan.toolkit != nullptr && (attempt.project.invocation.is_build || request_.verbose)) {
      for (const std::string& choice : request_.verbose ? plan.reasons : plan.departures) {
        say("using " + choice);
      }
    }
    for (const std::string& loser : request_.verbose ? plan.rejected : Strings()) {
      say("not " + loser);
    }
    std::for_each(attempt.setup.notes.begin(), attempt.setup.notes.end(), say);
  }

  /// The result is a success if there was nothing to configure.
  Result<Launched> reconfigure(Attempt& attempt) const {
    const std::string folder = std::exchange(attempt.lessons.folder_to_reconfigure, "");
    const auto prepared = folder.empty() || attempt.setup.view.empty()
                              ? Reconfiguring()
                              : prepare_to_reconfigure(host_.files, folder, attempt.inventory,
                                                       attempt.chosen.plan, attempt.setup.view);
    if (!prepared) {
      return prepared.error();
    }
    if (!prepared->note.empty()) {
      say(prepared->note);
    }
    RunSetup setup = attempt.setup;
    setup.command = prepared->command;
    return setup.command.empty() ? Launched() : launch(setup, host_, maker_.scratch());
  }

  /// Fills in `outcome`, which has no log unless the command failed.
  Status carry_out(FailedAttempt& outcome) const {
    Attempt& attempt = *outcome.attempt;
    announce(attempt);
    const InstallCheck check(host_, attempt.project.invocation, attempt.inventory);
    auto launched = reconfigure(attempt);
    outcome.while_reconfiguring = launched && !launched->end.succeeded();
    if (launched && launched->end.succeeded()) {
      (void)take_call_records(host_.files, maker_.scratch());
      launched = launch_remaking(stale_products_of(attempt, host_), attempt.setup, host_, maker_.scratch());
    }
    if (!launched) {
      return launched.error();
    }
    std::for_each(launched->notes.begin(), launched->notes.end(), say);
    const CallRecords records = take_call_records(host_.files, maker_.scratch());
    if (launched->end.succeeded() && !attempt.project.invocation.only_configures()) {
      attempt.lessons.switched_ns = 0;
    }
    if (const std::string hint = this_gpu_only_hint(records); !hint.empty() && launched->end.succeeded()) {
      say(hint);
    }
    std::ranges::for_each(launched->end.succeeded() ? check.warnings() : Strings(), say);
    remember(attempt);
    outcome.call = records.failed;
    outcome.launched = std::move(*launched);
    return done;
  }

  /// The log is compared with the machine as the command saw it.
  Findings diagnose(const Attempt& attempt, const Log& log) const {
    Host inside = host_;
    inside.environment = attempt.setup.environment;
    leave_shims(inside.environment, inside.files);
    const auto inventory = request_.examine(inside, attempt.project.invocation.build_folder);
    return judge_log(log, inventory ? &*inventory : &attempt.inventory, &inside, request_.command);
  }

  bool may_restart(const Attempt& next) const {
    const Plan& plan = next.chosen.plan;
    const std::string found = plan.cuda != failures_.back().attempt->chosen.plan.cuda
                                  ? fmt::format("CUDA {} should get further", plan.cuda.release().str())
                                  : "another set-up should get further";
    if (request_.retry || next.project.invocation.is_repeatable) {
      say(found + ": trying again");
      return true;
    }
    request_.explain(failures_.back().findings);
    const bool is_kept = !lessons_file(writable_host_, next.project).empty();
    say(found + (is_kept ? ", and is remembered for this project" : ""));
    if (can_ask_user()) {
      return user_wants_restart();
    }
    say(is_kept ? "run the command again; with --retry, cudoctor does that itself"
                : "run the command again with --retry");
    return false;
  }

  /// Goes back to the set-up that got furthest, and explains its failure.
  ChildEnd give_up() {
    size_t best = failures_.size() - 1;
    while (best > 0 && search_.is_no_better(failures_[best], failures_[best - 1])) {
      --best;
    }
    if (const Attempt& last = *failures_.back().attempt; best + 1 < failures_.size()) {
      Attempt& kept = *failures_[best].attempt;
      say(fmt::format("CUDA {0} got no further than {1}, so the project stays with {1}",
                      last.chosen.plan.cuda.release().str(), kept.chosen.plan.cuda.release().str()));
      kept.lessons.switched_ns = time_of_files(host_.files, maker_.scratch());
      const std::string& folder =
          failures_[best].call ? failures_[best].call->folder : kept.project.invocation.build_folder;
      kept.lessons.folder_to_reconfigure = configured_folder_around(host_.files, folder);
      if (const auto restored = reconfigure(kept); !restored) {
        say(restored.error().message);
      }
      remember(kept);
    }
    request_.explain(failures_[best].findings);
    return failures_[best].launched.end;
  }

  const RunRequest& request_;
  const Host& host_;
  const Host& writable_host_;
  const AttemptMaker maker_;
  SetupSearch search_{maker_};
  std::vector<FailedAttempt> failures_;
};

}  // namespace

int run_with_cuda(RunRequest request, Host host) {
  take_assignments(request.command, host.environment);
  leave_shims(host.environment, host.files);
  if (request.show) {
    return show_dry_run(request, host);
  }
  Host writable_host = host;
  const auto scratch = open_scratch_folder(writable_host);
  const Result<ChildEnd> end =
      scratch ? Session(request, host, writable_host, *scratch).run() : scratch.error();
  if (scratch) {
    (void)remove_tree(*scratch);
  }
  if (!end) {
    say_lines(end.error().message);
  }
  return end_like(end.value_or({exit_not_started}));
}

}  // namespace cudoctor
