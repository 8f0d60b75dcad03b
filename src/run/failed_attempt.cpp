#include "run/failed_attempt.h"

#include "base/lists.h"
#include "base/pattern.h"
#include "compat/libraries.h"
#include "diagnose/judge.h"
#include "logs/reader.h"
#include "plan/needs.h"
#include "project/idioms.h"

namespace cudoctor {
namespace {

/// Compilers name the function that a macro hides, but not the release whose form of it the call has.
Needs needs_of_changed_names(const std::string& text, const Pattern& names, const std::string& where) {
  Project project;
  for (const Match& match : names.search_all(text)) {
    const std::string name = match[1];
    if (const Idiom* idiom = first_where(idioms(), [&](const Idiom& each) { return each.name == name; })) {
      project.uses.push_back(idiom->use());
      project.uses.back().where = where;
    } else if (const auto entry = match[0].starts_with("kind of name") ? find_api(name) : std::nullopt) {
      project.uses.push_back({name, where, *entry});
    }
  }
  return needs_of(project, {});
}

bool asks_for_nothing(const Needs& needs) {
  return needs.cuda.empty() && needs.cudnn.empty() && needs.parts.empty() && !needs.wants_cudnn;
}

}  // namespace

Needs needs_of_errors(const std::string& errors) {
  LogReader reader;
  reader.feed(errors);
  Needs needs = needs_from_log(reader.finish());
  static const Pattern missing_header(R"(error: "?(\S+): No such file)");
  for (const Match& match : missing_header.search_all(errors)) {
    if (const NvidiaLibrary* library = library_of_header(match[1])) {
      Project project{.libraries = {std::string(without_suffix(library->name, "*"))}};
      needs.add(
          {.wants_cudnn = library->owner == NvidiaLibrary::Owner::cudnn, .parts = parts_named_by(project)});
    }
  }
  needs.add({.parts = parts_named_by({.libraries = libraries_not_found(errors)})});
  // nvcc and gcc quote the source in the line after an error.
  static const Pattern error_with_source(R"((?m)^.*\berror\b.*\n?.*)");
  static const Pattern function(R"(\b((?:cu|__)\w+?)(?:_v\d)?\s*\()");
  for (const Match& error : error_with_source.search_all(errors)) {
    needs.add(needs.cuda.empty() ? needs_of_changed_names(error[0], function, "the code") : Needs());
  }
  return needs;
}

Needs needs_of_failure(const FailedAttempt& failure) {
  if (failure.call) {
    Needs needs = needs_of_errors(failure.call->errors);
    // One missing library is seldom the last, and the call names the others.
    const auto command = CompilerCommand::parse(failure.call->dialect, failure.call->words, {});
    const Project linked{.libraries = command.values(CompilerArgument::Kind::library)};
    needs.add({.parts = needs.parts.empty() ? Strings() : parts_named_by(linked)});
    return needs;
  }
  Needs needs = failure.launched.log ? needs_from_log(*failure.launched.log) : Needs();
  // Go checks the calls of C functions itself.
  static const Pattern in_cgo(R"((?:arguments in call to \(?_Cfunc_|kind of name for C\.)(\w+))");
  needs.add(needs_of_changed_names(failure.launched.output, in_cgo, "the Go code"));
  // A configure step can report a missing library in any words, but its files name the library.
  const Project& project = failure.attempt->project;
  static const Pattern configure_error(R"(CMake Error|meson\.build:\d+:\d+: ERROR|configure: error)");
  if (asks_for_nothing(needs) && configure_error.found_in(failure.launched.output)) {
    Project mentioned{.libraries = project.libraries};
    const std::string output = lower(failure.launched.output.substr(
        configure_error.search(failure.launched.output).groups[0].data() - failure.launched.output.data()));
    std::erase_if(mentioned.libraries,
                  [&](const std::string& name) { return !contains(output, lower(name)); });
    needs.add(needs_of(mentioned, {}));
  }
  return needs;
}

bool may_depend_on_toolkit(const RecordedCall& call) {
  static const Pattern cuda_name(
      R"((?i:cuda|cublas|cudnn|cufft|cusparse|curand|cusolver|nvrtc|nvml|nvtx|thrust|cub::)|\b(cu|npp)[A-Z]|\bCU_?[a-z])");
  // A path can say `cuda` by chance, so only the text of an error counts.
  static const Pattern error_text(R"((?m)\berror\b(.*))");
  return call.dialect == Dialect::nvcc || contains(call.errors, "/views/cuda-") ||
         any_where(error_text.search_all(call.errors),
                   [](const Match& each) { return cuda_name.found_in(each[1]); });
}

bool is_about_cccl(const std::string& errors) {
  static const Pattern error(
      R"re(error: (namespace "(thrust|cub|cuda)\b[^"]*" has no member|(thrust|cub|cuda)/\S+: No such file))re"
      R"re(|/(thrust|cub|cuda/std)/\S*: error: #error)re");
  return error.found_in(errors);
}

}  // namespace cudoctor
