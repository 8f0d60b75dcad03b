/// What the API index and the tables say about the name, the library or the architecture in an event.
#include "base/embedded.h"
#include "base/lists.h"
#include "base/pattern.h"
#include "compat/backports.h"
#include "compat/releases.h"
#include "diagnose/names.h"
#include "diagnose/values.h"

namespace cudoctor {
namespace {

ApiEntry entry_of(const Subject& s) {
  return api_of(s.event).value_or(ApiEntry());
}

std::string owner_of(const Subject& s) {
  const NvidiaLibrary* library = library_of(s.event);
  if (library == nullptr) {
    return "";
  }
  switch (library->owner) {
    case Owner::driver:
      return "driver";
    case Owner::cudnn:
      return "cudnn";
    case Owner::nccl:
      return "nccl";
    case Owner::toolkit:
      break;
  }
  return "toolkit";
}

/// What follows `-l` for the library that an event is about.
std::string link_name(const Event& event) {
  const NvidiaLibrary* library = library_of(event);
  if (library == nullptr || event.sign == Sign::missing_library) {
    return library != nullptr ? event.name : "";
  }
  const auto entry = api_of(event);
  if (entry && library->owner == Owner::toolkit && !entry->library.empty()) {
    return entry->library;
  }
  return library->name == "npp*" ? "nppc" : std::string(without_suffix(library->name, "*"));
}

Strings link_names(const Subject& s) {
  Strings names;
  for (const Event* each : s.alike) {
    add_once(names, link_name(*each));
  }
  std::erase(names, "");
  return names;
}

std::string cmake_target(const std::string& name) {
  static const std::map<std::string, std::string> renamed = {
      {"cuda", "cuda_driver"}, {"nvidia-ml", "nvml"}, {"cufile", "cuFile"}};
  if (is_one_of(name, {"cudnn", "nccl", "cudadevrt", "cusolverMg", "nvblas", "nvcuvid"})) {
    return name;
  }
  return "CUDA::" + (renamed.contains(name) ? renamed.at(name) : name);
}

/// NVML's library is the driver's, but its header is a part of the toolkit.
std::string part_of(const Subject& s) {
  const NvidiaLibrary* library = library_of(s.event);
  if (library == nullptr || s.event.sign == Sign::missing_library) {
    return library != nullptr ? part_with_library(s.event.name) : "";
  }
  return library->name == "nvidia-ml" ? "nvml" : library->part;
}

/// Whether the release in use is what keeps this name from the build.
std::string is_out_of_release(const Subject& s) {
  const Event& event = s.event;
  const ApiEntry entry = entry_of(s);
  if (entry.cudnn || (!entry.first && !entry.removed) || !entry.moved_to.empty()) {
    return "";
  }
  if (s.c.shows("cuda")) {
    return yes_if(entry.absent_from(s.c.cuda()));
  }
  // A file that is not found is more often not installed than too new, unless it is one of the runtime's own
  // and its siblings were found. Device functions depend on the target too.
  const bool of_later_runtime = event.sign == Sign::missing_header && event.name.starts_with("cuda_fp") &&
                                event.name != "cuda_fp16.h" &&
                                (!s.c.cuda() || entry.absent_from(s.c.cuda())) &&
                                s.c.log.first(Sign::missing_header, {"cuda_runtime.h", "cuda.h"}) == nullptr;
  return yes_if(
      entry.removed || of_later_runtime ||
      (event.sign == Sign::unknown_identifier && !event.name.starts_with("__") && !entry.library.empty()));
}

/// The description of the backport that supplies the event's name, header or library.
std::string backport_of(const Subject& s) {
  const Event& event = s.event;
  const std::string scope = event.detail.substr(0, event.detail.find("::"));
  const Backport* found = find_backport(event.sign == Sign::missing_library  ? "-l" + library_stem(event.name)
                                        : event.sign == Sign::missing_header ? event.name
                                                                             : scope + "::" + event.name);
  return found != nullptr ? found->description : "";
}

/// The newest release that ships a library of this very name. Windows numbers its DLLs `110` for 11.0.
Version release_of_library(const Event& event) {
  const Version number = library_number(event.name);
  const std::string stem = "lib" + library_stem(event.name) + ".so.";
  Strings sonames = {event.name, stem + number.str()};
  if (event.name.ends_with(".dll")) {
    sonames.push_back(fmt::format("{}{}.{}", stem, number.major() / 10, number.major() % 10));
    sonames.push_back(fmt::format("{}{}", stem, number.major() / 10));
  }
  for (const std::string& soname : sonames) {
    if (const std::vector<Version> releases = releases_with_soname(soname); !releases.empty()) {
      return releases.back();
    }
  }
  return {};
}

std::string releases_of_library(const Subject& s) {
  const std::vector<Version> releases = releases_with_soname(s.event.name);
  if (releases.size() > 1) {
    return releases.front().str() + " to " + releases.back().str();
  }
  return release_of_library(s.event).str();
}

/// Whether an installed library asks for a release of which the build has no library.
std::string wants_other_release(const Subject& s) {
  const std::vector<Version> releases = releases_with_soname(s.event.name);
  if (releases.empty() || nvidia_library(s.event.detail) != nullptr) {
    return "";
  }
  return yes_if(s.c.cuda() ? !has(releases, s.c.cuda())
                           : s.event.detail.starts_with('/') && library_number(s.event.name).size() == 2);
}

/// The lowest target with the feature that an event names; zero if every target has it.
Arch lowest_target_for(const Event& event) {
  static const auto features = map_each(embedded_table("data/device-features.tsv"), [](const Row& row) {
    return std::pair(Pattern("^(?:" + row.at("pattern") + ")"), Arch::parse(row.at("lowest")).value());
  });
  if (event.sign == Sign::known) {
    return Arch::parse(event.detail).value_or(Arch{});
  }
  if (!is_from_nvcc(event) || (event.sign == Sign::unknown_identifier && event.name == "atomicAdd")) {
    return {};
  }
  const std::string call = event.name + "(" + event.detail + ")";
  const auto* feature = first_where(features, [&](const auto& each) { return each.first.found_in(call); });
  return feature != nullptr ? feature->second : Arch{};
}

Arch needed_target(const Subject& s) {
  Arch lowest = lowest_target_for(s.event);
  for (const Event* each : s.alike) {
    lowest = std::max(lowest, lowest_target_for(*each));
  }
  return lowest;
}

/// The GPU's own target if it has the feature, and otherwise the lowest that has.
Arch better_target(const Subject& s) {
  const std::vector<Arch> fitting = choose_archs(s.c.machine.gpus, s.c.cuda());
  return std::max(needed_target(s), fitting.empty() ? Arch{} : fitting.front());
}

Arch named_target(const Subject& s) {
  return Arch::parse(without_suffix(s.event.name, "+PTX")).value_or(Arch{});
}

std::string dotted(Arch arch) {
  return arch ? arch.dotted() : "";
}

std::string digits(Arch arch) {
  return arch ? arch.digits() : "";
}

std::string release_text(const CudaRelease* release) {
  return release != nullptr ? release->cuda.str() : "";
}

std::string last_release_of_target(const Subject& s) {
  const CudaRelease* last = last_release_with(named_target(s));
  return last == &cuda_releases().back() ? "" : release_text(last);
}

std::string toolkit_has_target(const Subject& s) {
  const CudaRelease* release = cuda_release(s.c.cuda());
  return release == nullptr ? "" : release->accepts(named_target(s)) ? "yes" : "no";
}

std::string gpu_runs_target(const Subject& s) {
  return yes_if(any_where(s.c.machine.gpus,
                          [&](const Gpu& gpu) { return cubin_runs_on(named_target(s), gpu.capability); }));
}

std::string link_fault_of(const Subject& s) {
  const auto fault = s.link_faults.find(&s.event);
  return fault == s.link_faults.end() ? "" : std::string(name_of_link_fault(fault->second));
}

}  // namespace

ValueTable values_of_nvidia_names() {
  return {
      {"owner", owner_of},
      {"part", part_of},
      {"library", [](const Subject& s) { return link_name(s.event); }},
      {"libraries", [](const Subject& s) { return some_of(link_names(s)); }},
      {"link_flags",
       [](const Subject& s) {
         return join(map_each(link_names(s), [](const std::string& each) { return "-l" + each; }), " ");
       }},
      {"cmake_targets", [](const Subject& s) { return join(map_each(link_names(s), cmake_target), " "); }},
      {"link_fault", link_fault_of},
      {"of_libstdcxx", [](const Subject& s) { return yes_if(is_of_cxx_runtime(s.event)); }},
      {"library_major",
       [](const Subject& s) {
         return library_number(s.event.name) ? std::to_string(library_number(s.event.name).major()) : "";
       }},
      {"library_cuda", [](const Subject& s) { return release_of_library(s.event).str(); }},
      {"library_cuda_major",
       [](const Subject& s) {
         return release_of_library(s.event) ? std::to_string(release_of_library(s.event).major()) : "";
       }},
      {"library_releases", releases_of_library},
      {"wants_other_release", wants_other_release},
      {"api", [](const Subject& s) { return yes_if(api_of(s.event).has_value()); }},
      {"api_first", [](const Subject& s) { return entry_of(s).first.str(); }},
      {"api_last", [](const Subject& s) { return entry_of(s).last.str(); }},
      {"api_removed", [](const Subject& s) { return entry_of(s).removed.str(); }},
      {"api_moved", [](const Subject& s) { return entry_of(s).moved_to; }},
      {"api_history",
       [](const Subject& s) {
         return entry_of(s).first || entry_of(s).removed ? history_of(s.event, entry_of(s)) : "";
       }},
      {"api_absent",
       [](const Subject& s) {
         return yes_if(entry_of(s).absent_from(entry_of(s).cudnn ? s.c.machine.cudnn_in_effect.header_version
                                                                 : s.c.cuda()));
       }},
      {"backport", backport_of},
      {"out_of_release", is_out_of_release},
      {"target", [](const Subject& s) { return dotted(named_target(s)); }},
      {"target_digits", [](const Subject& s) { return digits(named_target(s)); }},
      {"target_first", [](const Subject& s) { return release_text(first_release_with(named_target(s))); }},
      {"target_last", last_release_of_target},
      {"toolkit_has_target", toolkit_has_target},
      {"gpu_runs_target", gpu_runs_target},
      {"needed_target", [](const Subject& s) { return dotted(needed_target(s)); }},
      {"better_target", [](const Subject& s) { return dotted(better_target(s)); }},
      {"better_digits", [](const Subject& s) { return digits(better_target(s)); }},
  };
}

}  // namespace cudoctor
