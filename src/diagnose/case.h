#pragma once

#include <functional>
#include <string>

#include "logs/log.h"
#include "machine/inventory.h"
#include "sys/host.h"

namespace cudoctor {

/// A log, with what is known of the machine that wrote it.
struct Case {
  const Log& log;
  /// That machine's inventory if `here`; otherwise only the GPU and the driver that the log names.
  Inventory machine;
  bool here = false;
  const Host* host = nullptr;  ///< set if its files can be looked at
  std::string elsewhere;       ///< what shows the log to be another machine's, if anything
  Strings command;             ///< the command that wrote it, if `cudoctor run` started that
  bool on_windows = false;

  static Case of(const Log& log, const Inventory* inventory, const Host* host);

  Events where(std::initializer_list<Sign> signs, const std::function<bool(const Event&)>& test) const;
  bool shows(std::string_view fact) const { return log.fact(fact) != nullptr; }
  /// Whether `cudoctor run` saw the log being written.
  bool from_run() const { return host != nullptr && host->environment.is_set("CUDOCTOR_RUN"); }
  /// The release of the toolkit that failed: by the log, else by the machine; empty if unknown.
  Version cuda() const;
  /// The machine's toolkit of that release, the one in effect first; null if there is none.
  const Toolkit* toolkit() const;
};

}  // namespace cudoctor
