#include "run/shim.h"

#include <chrono>

#include "base/lists.h"
#include "base/path.h"
#include "run/call_records.h"
#include "run/call_rewrite.h"
#include "run/cleared_environment.h"
#include "run/cure_edits.h"
#include "run/cure_loop.h"
#include "run/cure_scope.h"
#include "run/retarget.h"
#include "run/search_variables.h"
#include "run/shared_kernels.h"
#include "sys/console.h"
#include "sys/process.h"
#include "sys/touch.h"

namespace cudoctor {
namespace {

constexpr const char* depth_variable = "CUDOCTOR_SHIM_DEPTH";

/// A build folder remembers the shims of the run that configured it. Inside a later run they follow that one.
Result<ShimSettings> settings_in_force(const Host& host, const ShimRole& role) {
  const std::string current_view = host.environment.get(run_view_variable);
  auto current = current_view.empty() ? Error{} : ShimSettings::read(host.files, current_view);
  return current ? current : ShimSettings::read(host.files, role.view);
}

/// nvcc would add these flags itself, where the shim could not change them.
Strings with_variable_flags(const Strings& words, Environment& environment) {
  Strings all = split_quoted(environment.get("NVCC_PREPEND_FLAGS"));
  append(all, words);
  append(all, split_quoted(environment.get("NVCC_APPEND_FLAGS")));
  environment.unset("NVCC_PREPEND_FLAGS");
  environment.unset("NVCC_APPEND_FLAGS");
  return all;
}

ToolCall call_of(const std::string& program, const std::string& name, const Strings& words,
                 const Host& host) {
  ToolCall call{program, {name}, host.environment};
  append(call.argv, words);
  return call;
}

/// nvcc looks for its profile beside the name that it is given, and for its host compiler on PATH.
ToolCall call_of_nvcc(const ShimSettings& settings, const Strings& words, const Host& host) {
  const std::string uncovered = path::join(settings.view, in_view::covered_nvcc);
  ToolCall call =
      call_of(host.files.is_program(uncovered) ? uncovered : uncovered_nvcc(host.files, settings.nvcc),
              settings.view + "/bin/nvcc", words, host);
  if (const std::string compilers = settings.view + "/host"; host.files.is_folder(compilers)) {
    add_search_folders(call.environment, {{"PATH", {compilers}}});
  }
  return call;
}

int become(const ToolCall& call) {
  say(execute(call.program, call.argv, call.environment).message);
  return 127;
}

class Shim {
 public:
  /// `original` is the call as the build made it.
  Shim(ShimRole role, ShimSettings settings, Host host, RecordedCall original)
      : role_(std::move(role)),
        settings_(std::move(settings)),
        host_(std::move(host)),
        original_(std::move(original)) {}

  int run() {
    if (role_.dialect == Dialect::build_tool) {
      return run_or_cure({original_.words});
    }
    const bool is_nvcc = role_.dialect == Dialect::nvcc;
    words_ = is_nvcc ? with_variable_flags(original_.words, host_.environment) : original_.words;
    command_ = CompilerCommand::parse(role_.dialect, words_, host_.files);
    if (const Status alone = refuse_mixture(command_, settings_, host_); !alone) {
      say(alone.error().message);
      return 1;
    }
    add_search_folders(host_.environment, search_folders(settings_.view, host_.files));
    const Arch older = is_nvcc ? added_older_target(command_, settings_.targets) : Arch();
    return older ? try_older_target(older) : run_or_cure(rewritten());
  }

 private:
  RewrittenCall rewritten() const { return rewrite_call(command_, words_, settings_, host_); }

  ToolCall call_with(const Strings& words) const {
    return role_.dialect == Dialect::nvcc ? call_of_nvcc(settings_, words, host_)
                                          : call_of(role_.program, role_.program, words, host_);
  }

  void write_notes(const Strings& notes) const {
    std::string text;
    for (const std::string& note : notes) {
      text += note.empty() ? "" : note + "\n";
    }
    if (!text.empty() && host_.environment.is_set(run_notes_variable)) {
      (void)append_to_file(host_.environment.get(run_notes_variable), text);
    }
  }

  /// A target that is older than the project's own is only tried: a build that works must go on working.
  int try_older_target(Arch older) {
    const RewrittenCall with_older = rewritten();
    CompilerCommand trial = CompilerCommand::parse(Dialect::nvcc, with_older.words, host_.files);
    // The trial must not run the user's program.
    const bool runs_program = std::erase_if(trial.arguments, [](const CompilerArgument& each) {
                                return is_one_of(each.words.front(), {"-run", "--run"});
                              }) > 0;
    if (runs_program) {
      trial = without_outputs(trial);
      add_last(trial, {"-o", "/dev/null"});
    }
    const ToolCall call = call_with(runs_program ? trial.words() : with_older.words);
    const auto held =
        can_be_repeated(trial, host_) ? run_held(call.program, call.argv, call.environment) : Error{};
    if (held && held->end.succeeded() && runs_program) {
      return run_or_cure(with_older);
    }
    if (held && (held->end.succeeded() || held->end.was_interrupted())) {
      write_notes(with_older.notes);
      write_notes({with_older.note_on_success});
      return release_output(*held) ? end_like(held->end) : 1;
    }
    settings_.targets.wanted.clear();
    settings_.targets.this_gpu_only = false;
    RewrittenCall as_asked = rewritten();
    as_asked.note_on_success = fmt::format("{} {} {}, so it has no code for that GPU\n{}",
                                           join(command_.values(CompilerArgument::Kind::input), " "),
                                           held ? "does not compile for" : "cannot be tried with", older.sm(),
                                           as_asked.note_on_success);
    as_asked.note_on_success = trim(as_asked.note_on_success);
    return run_or_cure(as_asked);
  }

  /// When one shim runs inside another, as nvcc's host compiler can, the outer one cures the whole call.
  int run_or_cure(const RewrittenCall& rewritten) {
    write_notes(rewritten.notes);
    const ToolCall call = call_with(rewritten.words);
    const auto start = std::chrono::steady_clock::now();
    const bool is_outermost = host_.environment.get(depth_variable) == "1";
    const auto outcome = is_outermost ? run_with_cures(call, role_.dialect, settings_, host_) : std::nullopt;
    if (!outcome) {
      write_notes({rewritten.note_on_success});
      return become(call);
    }
    if (host_.environment.is_set(run_notes_variable)) {
      write_notes(outcome->lines);
      write_notes({outcome->end.succeeded() ? rewritten.note_on_success : ""});
      record(*outcome, std::chrono::steady_clock::now() - start);
    } else {
      std::for_each(outcome->lines.begin(), outcome->lines.end(), say);
    }
    return end_like(outcome->end);
  }

  void record(const CureOutcome& outcome, std::chrono::duration<double> took) {
    // cgo finds out what a name means by compiling code that must fail.
    const bool is_cgo_probe = outcome.failure && any_where(original_.words, [](const std::string& word) {
                                return contains(word, "cgo-gcc-input");
                              });
    // A step of an nvcc that no shim watches cannot be tried by itself, because its files are temporary.
    if (outcome.failure && !is_cgo_probe && role_.dialect != Dialect::build_tool &&
        !host_.environment.is_set("_HERE_")) {
      original_.sources = FailedCall{host_, settings_, {}, command_}.sources();
      original_.errors = outcome.failure->errors;
      original_.lacks_private_kernel = lacks_private_kernel(*outcome.failure);
      record_failed_call(host_, original_);
    } else if (outcome.end.succeeded() && role_.dialect == Dialect::nvcc &&
               !settings_.targets.this_gpu_only) {
      record_time_for_other_gpus(host_, took.count() * share_for_other_gpus(command_, settings_.targets));
    }
  }

  const ShimRole role_;
  ShimSettings settings_;
  Host host_;
  RecordedCall original_;
  Strings words_;
  CompilerCommand command_;
};

/// A wrapper script that calls back by an absolute path would otherwise go round for ever.
Status count_depth(Environment& environment) {
  constexpr int deepest = 16;
  const int64_t depth = parse_int(environment.get(depth_variable)).value_or(0);
  environment.set(depth_variable, std::to_string(depth + 1));
  return depth < deepest ? Status(done) : Error{"a compiler wrapper and cudoctor's shim call each other"};
}

}  // namespace

std::string uncovered_nvcc(const FileSystem& files, const std::string& nvcc) {
  const auto role = read_shim_role(files, nvcc);
  return role ? path::join(role->view, in_view::covered_nvcc) : nvcc;
}

void leave_shims(Environment& environment, const FileSystem& files) {
  Strings entries = environment.list("PATH");
  const size_t removed = std::erase_if(entries, [&](const std::string& entry) {
    return path::name(entry) == in_view::shims &&
           files.exists(path::join(path::parent(entry), in_view::settings));
  });
  if (removed > 0) {
    environment.set("PATH", join(entries, ":"));
  }
}

int run_shim(const std::string& script, const Strings& words, Host host) {
  const auto role = read_shim_role(host.files, script);
  if (!role) {
    say(role.error().message);
    return 1;
  }
  rejoin_run(host, role->view);
  auto settings = settings_in_force(host, *role);
  // A run of another release of cudoctor has its own cures and its own records.
  if (settings && settings->view != role->view && host.files.is_program(settings->program) &&
      !host.files.same_file(settings->program, host.own_path)) {
    Strings arguments = {std::string(shim_option), script};
    append(arguments, words);
    return become(call_of(settings->program, settings->program, arguments, host));
  }
  RecordedCall original{host.working_folder, path::name(script), role->dialect, words, host.environment};
  if (const Status counted = count_depth(host.environment); !counted) {
    say(counted.error().message);
    return 1;
  }
  // ccache and wrapper scripts look for the real compiler on PATH, and nvcc's own steps need no shim.
  leave_shims(host.environment, host.files);
  if (!settings) {
    return become(call_of(role->program, role->program, words, host));
  }
  return Shim(*role, std::move(*settings), std::move(host), std::move(original)).run();
}

}  // namespace cudoctor
