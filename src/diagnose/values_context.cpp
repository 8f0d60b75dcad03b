/// What the whole log shows: the user's tools, packages, versions and command.
#include "base/embedded.h"
#include "base/lists.h"
#include "base/pattern.h"
#include "compat/releases.h"
#include "compat/wheels.h"
#include "diagnose/values.h"
#include "plan/planner.h"

namespace cudoctor {
namespace {

constexpr uint64_t longest_excerpt = 12;

std::string fact_detail(const Subject& s, std::string_view key) {
  const Event* fact = s.c.log.fact(key);
  return fact != nullptr ? fact->detail : "";
}

std::string framework_of(const Subject& s) {
  for (const char* name : {"jax", "tensorflow", "cupy", "onnxruntime", "torch"}) {
    if (s.c.shows(name)) {
      return name;
    }
  }
  return "";
}

/// A column of the first row that lists `name`, where a final `*` stands for any ending; empty if none does.
std::string looked_up(std::string_view table, const std::string& name, const std::string& column) {
  static std::map<std::string_view, std::vector<Row>> tables;
  std::vector<Row>& rows = tables[table];
  if (rows.empty()) {
    rows = embedded_table(table);
  }
  const Row* row = first_where(rows, [&](const Row& each) {
    return any_where(split(each.at("names"), ','), [&](const std::string& pattern) {
      return pattern.ends_with('*') ? lower(name).starts_with(lower(without_suffix(pattern, "*")))
                                    : lower(name) == lower(pattern);
    });
  });
  return row != nullptr ? row->at(column) : "";
}

std::string system_package(const Subject& s, const std::string& column) {
  const std::string& name = s.event.name;
  const std::string key = s.event.sign == Sign::missing_library   ? "-l" + name
                          : s.event.sign == Sign::missing_program ? name.substr(name.rfind('/') + 1)
                                                                  : name;
  return looked_up("data/system-packages.tsv", key, column);
}

std::string known_distribution(const std::string& module) {
  return looked_up("data/python-modules.tsv", module.substr(0, module.find('.')), "package");
}

std::string distribution_of(const std::string& module) {
  const std::string known = known_distribution(module);
  return known.empty() ? replace_all(module, "_", "-") : known;
}

/// The installed module that an event is about, or else the one in the last frame of its traceback. A module
/// that only reports what it lacks itself does not count.
std::string module_near(const Subject& s) {
  static const Pattern installed(R"((?:site|dist)-packages[/\\]+([A-Za-z]\w*))");
  const std::vector<Match> in_file = installed.search_all(s.event.file);
  std::vector<Match> above = installed.search_all(s.event.above);
  const std::string named = s.event.name.substr(0, s.event.name.find('.'));
  std::erase_if(above, [&](const Match& frame) { return frame[1] == named; });
  return !in_file.empty() ? in_file.back()[1] : !above.empty() ? above.back()[1] : "";
}

/// The package that pip was building, or else the one that the error comes from.
std::string package_of(const Subject& s) {
  const std::string built = fact_detail(s, "built_package");
  if (!built.empty()) {
    return replace_all(built, "_", "-");
  }
  const std::string file = s.event.file.substr(s.event.file.find_last_of("/\\") + 1);
  const std::string of_file = known_distribution(file);
  const std::string module = module_near(s);
  // These only report the errors of others.
  const bool is_bystander = is_one_of(module, {"torch", "setuptools", "pip", "pkg_resources", "wheel"});
  return !of_file.empty() ? of_file : is_bystander ? "" : distribution_of(module);
}

std::string own_command(const Subject& s) {
  return s.c.command.empty() ? fact_detail(s, "typed_command") : shell_line(s.c.command);
}

/// `run` sees a whole log, and an isolated build always shows itself there.
std::string has_no_isolation(const Subject& s) {
  return yes_if(s.c.shows("no_isolation") || (!s.c.command.empty() && !s.c.shows("isolated_build")));
}

/// The user's own command, or else the usual one for the build system that the log shows.
std::string likely_command(const Subject& s) {
  std::string command = own_command(s);
  if (!command.empty() || s.c.from_run() || s.c.shows("python_build") || s.c.shows("cargo")) {
    return command;
  }
  return s.c.shows("cmake") ? "cmake -S . -B build-cuda" : s.c.shows("make") ? "make" : "";
}

Arch gpu_of(const Subject& s) {
  return s.c.machine.gpus.empty() ? Arch{} : s.c.machine.gpus.front().capability;
}

/// A target for examples: the GPU's own, or else that of a common card.
Arch example_target(const Subject& s) {
  constexpr Arch common{86};
  const std::vector<Arch> archs = choose_archs(s.c.machine.gpus, s.c.cuda());
  return archs.empty() ? common : archs.front();
}

std::string torch_cuda(const Subject& s) {
  const std::string tag = fact_detail(s, "torch_tag");
  const Framework* torch = s.c.machine.framework("torch");
  if (tag.size() > 1) {
    return tag.substr(0, tag.size() - 1) + "." + tag.back();
  }
  return torch != nullptr && torch->cuda && s.c.shows("torch") ? torch->cuda.release().str() : "";
}

std::vector<WheelBuild> torch_builds() {
  std::vector<WheelBuild> builds = wheel_builds("torch", "x86_64");
  std::erase_if(builds,
                [](const WheelBuild& each) { return !each.verified || !each.cuda || each.cubins.empty(); });
  return builds;
}

/// The index of torch's newest build that suits the GPU and the driver. With neither known, it is one that
/// covers the newest GPUs. An unknown driver is more likely to run the CUDA before the newest major.
std::string torch_index(const Subject& s) {
  const std::vector<WheelBuild> builds = torch_builds();
  const Version driver = s.c.machine.driver.cuda;
  Arch gpu = gpu_of(s);
  int newest_major = 0;
  for (const WheelBuild& build : builds) {
    newest_major = std::max(newest_major, build.cuda.major());
    gpu = gpu_of(s) || driver ? gpu : std::max(gpu, build.cubins.back());
  }
  const auto rank = [&](const WheelBuild& build) {
    return std::tuple(driver ? build.cuda <= driver : build.cuda.major() < newest_major, build.version,
                      -build.cuda.minor());
  };
  const WheelBuild* best = nullptr;
  for (const WheelBuild& build : builds) {
    const bool fits =
        (!gpu || any_where(build.cubins, [&](Arch each) { return cubin_runs_on(each, gpu); })) &&
        (!driver || driver_runs(driver, build.cuda));
    best = fits && (best == nullptr || rank(build) > rank(*best)) ? &build : best;
  }
  return best != nullptr ? best->tag : "";
}

/// The index of torch's newest CUDA that is no newer than the toolkit that the event found, within its major.
std::string torch_index_for_found(const Subject& s) {
  const Version& toolkit = s.event.found;
  const std::vector<WheelBuild> builds = torch_builds();
  const WheelBuild* best = nullptr;
  const auto rank = [&](const WheelBuild& build) {
    return std::pair(build.cuda <= toolkit, -std::abs(build.cuda.minor() - toolkit.minor()));
  };
  for (const WheelBuild& build : builds) {
    best = build.cuda.major() == toolkit.major() && (best == nullptr || rank(build) > rank(*best)) ? &build
                                                                                                   : best;
  }
  return best != nullptr ? best->tag : "";
}

std::string newest_gcc(const Subject& s) {
  const CudaRelease* release = cuda_release(s.c.cuda());
  const int newest = s.event.wanted ? s.event.wanted.major() : release != nullptr ? release->newest_gcc : 0;
  return newest > 0 ? std::to_string(newest) : "";
}

/// The gcc to try: the newest that nvcc accepts, and in any case one before the gcc that has failed.
std::string older_gcc(const Subject& s) {
  const int failed = s.c.log.version_of("gcc").major();
  const int accepted = Version::parse(newest_gcc(s)).major();
  const int gcc = failed > 1 && (accepted == 0 || accepted >= failed) ? failed - 1 : accepted;
  return gcc > 0 ? std::to_string(gcc) : "";
}

std::string first_release_for_gcc(const Subject& s) {
  const int gcc = s.c.log.version_of("gcc").major();
  const CudaRelease* release =
      first_where(cuda_releases(), [&](const CudaRelease& each) { return each.newest_gcc >= gcc; });
  return gcc > 0 && release != nullptr && release->cuda > s.c.cuda() ? release->cuda.str() : "";
}

/// The first release whose headers agree with the glibc that the event names, and with this machine's.
std::string first_release_for_glibc(const Subject& s) {
  const Version glibc = std::max(s.c.machine.platform.glibc.release(), Version::parse(s.event.detail));
  Version first;
  for (const CudaRelease& each : cuda_releases()) {
    first = each.newest_glibc && each.newest_glibc < glibc ? Version() : first ? first : each.cuda;
  }
  return first.str();
}

/// The major that the user has, if the log shows one.
std::string present_cuda_major(const Subject& s) {
  const Version cuda = s.c.cuda() ? s.c.cuda() : s.c.machine.driver.cuda;
  return cuda ? std::to_string(cuda.major()) : "";
}

/// An error that the job survived does not count.
std::string has_lasting_error(const Subject& s) {
  return yes_if(any_where(s.c.log.events, [](const Event& each) {
    return each.is_error() && each.sequel == Event::Sequel::nothing;
  }));
}

std::string all_errors(const Subject& s) {
  std::string text;
  for (const Event& each : s.c.log.events) {
    text += each.sign <= Sign::aftermath && text.size() < 20'000 ? each.quote + "\n" : "";
  }
  return text;
}

/// TensorFlow logs errors and goes on.
std::string cuda_failed(const Subject& s) {
  return yes_if(any_where(s.c.log.events, [](const Event& each) {
    const bool of_cuda = each.sign == Sign::status ||
                         (each.sign == Sign::known && !each.guess && !each.rule.starts_with("not-cuda/"));
    return of_cuda && each.is_error() && each.sequel == Event::Sequel::nothing &&
           !each.quote.starts_with("E ") && !each.quote.starts_with("E0");
  }));
}

}  // namespace

ValueTable values_of_context() {
  return {
      {"windows", [](const Subject& s) { return yes_if(s.c.on_windows); }},
      {"container",
       [](const Subject& s) { return yes_if(s.c.shows("container") || s.c.machine.platform.container); }},
      {"container_in_log", [](const Subject& s) { return yes_if(s.c.shows("container")); }},
      {"has_error", [](const Subject& s) { return yes_if(any_where(s.c.log.events, &Event::is_error)); }},
      {"has_lasting_error", has_lasting_error},
      {"has_harmless", [](const Subject& s) { return yes_if(s.c.log.first(Sign::harmless) != nullptr); }},
      {"short_log", [](const Subject& s) { return yes_if(s.c.log.line_count <= longest_excerpt); }},
      {"errors", all_errors},
      {"cuda_failed", cuda_failed},
      {"link_failed",
       [](const Subject& s) { return yes_if(s.c.log.first(Sign::undefined_symbol) != nullptr); }},
      {"compiler_command", [](const Subject& s) { return s.c.log.command; }},
      {"own_command", own_command},
      {"no_isolation", has_no_isolation},
      {"command", likely_command},
      {"framework", framework_of},
      {"package", package_of},
      {"published_package",
       [](const Subject& s) { return known_distribution(replace_all(package_of(s), "-", "_")); }},
      {"module", module_near},
      {"known_package", [](const Subject& s) { return known_distribution(s.event.name); }},
      {"name_as_package",
       [](const Subject& s) { return distribution_of(s.event.name.substr(0, s.event.name.find('.'))); }},
      {"pip", [](const Subject& s) { return std::string(s.c.shows("uv") ? "uv pip" : "pip"); }},
      {"pip_remove",
       [](const Subject& s) {
         return std::string(s.c.shows("uv") ? "uv pip uninstall" : "pip uninstall -y");
       }},
      {"apt", [](const Subject& s) { return system_package(s, "apt"); }},
      {"dnf", [](const Subject& s) { return system_package(s, "dnf"); }},
      {"conda_package", [](const Subject& s) { return system_package(s, "conda"); }},
      {"cuda", [](const Subject& s) { return s.c.cuda().str(); }},
      {"cuda_dashed", [](const Subject& s) { return replace_all(s.c.cuda().str(), ".", "-"); }},
      {"cuda_major", present_cuda_major},
      {"newest_cuda_major",
       [](const Subject&) { return std::to_string(cuda_releases().back().cuda.major()); }},
      {"driver", [](const Subject& s) { return s.c.machine.driver.version.str(); }},
      {"driver_cuda", [](const Subject& s) { return s.c.machine.driver.cuda.str(); }},
      {"driver_for_wanted",
       [](const Subject& s) {
         return lowest_driver_for(s.event.wanted ? s.event.wanted : Version::parse(torch_cuda(s))).str();
       }},
      {"gpu", [](const Subject& s) { return gpu_of(s) ? gpu_of(s).dotted() : ""; }},
      {"gpu_digits", [](const Subject& s) { return gpu_of(s) ? gpu_of(s).digits() : ""; }},
      {"gpu_cuda",
       [](const Subject& s) {
         return first_release_with(gpu_of(s)) != nullptr ? first_release_with(gpu_of(s))->cuda.str() : "";
       }},
      {"example_target", [](const Subject& s) { return example_target(s).dotted(); }},
      {"example_digits", [](const Subject& s) { return example_target(s).digits(); }},
      {"torch_cuda", torch_cuda},
      {"torch_index", torch_index},
      {"torch_index_for_found", torch_index_for_found},
      {"newest_gcc", newest_gcc},
      {"older_gcc", older_gcc},
      {"cuda_for_gcc", first_release_for_gcc},
      {"cuda_for_glibc", first_release_for_glibc},
  };
}

}  // namespace cudoctor
