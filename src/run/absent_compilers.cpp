#include "run/absent_compilers.h"

#include "activate/change.h"
#include "base/lists.h"
#include "base/pattern.h"

namespace cudoctor {

Strings compilers_not_started(const std::string& output) {
  static const Pattern complaint(R"([\s'](/usr/bin/|/usr/local/bin/|)(?:gcc|g\+\+)-(\d[\d.]*))"
                                 R"((?:: |' failed|\s+is not a full path))");
  Strings names;
  for (const Match& each : complaint.search_all(output)) {
    add_once(names, each[1] + "g++-" + each[2]);
    add_once(names, each[1] + "gcc-" + each[2]);
  }
  return names;
}

std::map<std::string, std::string> compiler_stand_ins(const SetupInputs& given, const Plan& plan) {
  const HostCompiler* compiler = plan.host_compiler;
  if (given.absent_compilers.empty() || compiler == nullptr || compiler->family != "gcc") {
    return {};
  }
  Host host = given.host;
  host.environment = undone(host.environment);
  std::map<std::string, std::string> stand_ins;
  for (const std::string& name : given.absent_compilers) {
    const Version release = Version::parse(name.substr(name.rfind('-') + 1));
    if (release.major() <= compiler->version.major() && host.which(name).empty()) {
      stand_ins[name] = contains(name, "g++") ? compiler->path : compiler->c_driver();
    }
  }
  return stand_ins;
}

}  // namespace cudoctor
