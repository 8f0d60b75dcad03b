#include "diagnose/case.h"

#include "base/lists.h"
#include "base/pattern.h"
#include "compat/cards.h"
#include "compat/releases.h"

namespace cudoctor {
namespace {

bool knows_folder(const Inventory& inventory, const std::string& folder) {
  return any_where(inventory.toolkits,
                   [&](const Toolkit& each) { return each.root == folder || has(each.aliases, folder); });
}

/// What the log itself does not find says nothing of its machine. make echoes such a path a line earlier.
bool names_what_is_missing(const Log& log, const Event& fact) {
  const std::string toolkit = fact.name == "cuda" ? fact.found.str() + "/" : fact.detail + "/";
  const bool of_toolkit = fact.name == "cuda" || (fact.name == "folder" && contains(fact.detail, "/cuda"));
  return any_where(log.all({Sign::missing_program, Sign::missing_path}), [&](const Event* each) {
    return each->line == fact.line || (of_toolkit && contains(each->name, toolkit));
  });
}

/// The first thing in the log that this machine cannot have written.
std::string sign_of_another_machine(const Log& log, const Inventory& inventory, const Host* host) {
  for (const Event* fact : log.all({Sign::fact})) {
    const Version& stated = fact->found;
    if (fact->name == "windows" && log.fact("wsl") == nullptr) {
      return "it comes from Windows";
    }
    if (names_what_is_missing(log, *fact)) {
      continue;
    }
    if (fact->name == "folder" &&
        (host != nullptr
             ? host->files.info(fact->detail).kind == FileInfo::Kind::missing
             : fact->detail.starts_with("/usr/local/cuda") && !knows_folder(inventory, fact->detail))) {
      return "it names " + fact->detail + ", which is not here";
    }
    if (fact->name == "cuda" && !any_where(inventory.toolkits, [&](const Toolkit& each) {
          return each.version.starts_with(stated);
        })) {
      return "it names CUDA " + stated.str() + ", which is not here";
    }
    if (fact->name == "gcc" && !any_where(inventory.compilers, [&](const HostCompiler& each) {
          return each.version.major() == stated.major();
        })) {
      return "it names gcc " + stated.str() + ", which is not here";
    }
    if (fact->name == "driver" && stated != inventory.driver.version &&
        stated != inventory.kernel.loaded_module) {
      return "it names driver " + stated.str() + ", which is not here";
    }
    if (fact->name == "capability" && !any_where(inventory.gpus, [&](const Gpu& each) {
          return each.capability == Arch::parse(fact->detail);
        })) {
      return "it names a GPU that is not here";
    }
  }
  return "";
}

Inventory sketch_from(const Log& log) {
  Inventory sketch;
  sketch.driver.version = log.version_of("driver");
  sketch.driver.cuda =
      sketch.driver.version ? cuda_of_driver(sketch.driver.version) : log.version_of("driver_runs");
  sketch.platform.wsl = log.fact("wsl") != nullptr;
  sketch.platform.container = log.fact("container") != nullptr;
  if (const Event* capability = log.fact("capability")) {
    sketch.gpus.push_back({.capability = Arch::parse(capability->detail).value_or(Arch{})});
  } else if (const Event* card = log.fact("card"); card != nullptr && capability_of_card(card->detail)) {
    sketch.gpus.push_back({.capability = capability_of_card(card->detail).value_or(Arch{})});
  }
  return sketch;
}

bool comes_from_windows(const Case& c) {
  // This is too short for the prefilter, so it is looked for only in the lines that rules have matched.
  static const Pattern drive(R"((?:^|[\s("'=])[A-Z]:[/\\]+\w[\w .-]*[/\\])");
  const auto names_drive = [](const Event& each) { return each.is_error() && drive.found_in(each.quote); };
  return (c.shows("windows") || any_where(c.log.events, names_drive)) && !c.shows("wsl") && !c.from_run();
}

Case with_its_machine(const Log& log, const Inventory* inventory, const Host* host) {
  if (Case own{log, {}, true, host}; inventory != nullptr && own.from_run()) {
    own.machine = *inventory;
    return own;
  }
  const std::string elsewhere = inventory != nullptr ? sign_of_another_machine(log, *inventory, host) : "";
  if (inventory != nullptr && elsewhere.empty()) {
    return {log, *inventory, true, host};
  }
  return {log, sketch_from(log), false, nullptr, elsewhere};
}

}  // namespace

Case Case::of(const Log& log, const Inventory* inventory, const Host* host) {
  Case made = with_its_machine(log, inventory, host);
  made.on_windows = comes_from_windows(made);
  return made;
}

Events Case::where(std::initializer_list<Sign> signs, const std::function<bool(const Event&)>& test) const {
  Events kept = log.all(signs);
  std::erase_if(kept, [&](const Event* each) { return !test(*each); });
  return kept;
}

Version Case::cuda() const {
  const Toolkit* active = machine.active_toolkit();
  return shows("cuda") || active == nullptr ? log.version_of("cuda") : active->version.release();
}

const Toolkit* Case::toolkit() const {
  const Toolkit* active = machine.active_toolkit();
  const auto fits = [release = cuda()](const Toolkit& each) { return each.version.starts_with(release); };
  return active != nullptr && fits(*active) ? active : first_where(machine.toolkits, fits);
}

}  // namespace cudoctor
