#include "machine/inventory.h"

#include "base/lists.h"
#include "base/path.h"

namespace cudoctor {

bool Toolkit::is_remnant() const {
  return has(missing, "nvcc") && has(missing, "headers") && has(missing, "runtime");
}

const Version& Addon::version() const {
  return !library_version || header_version.starts_with(library_version) ? header_version : library_version;
}

std::string HostCompiler::c_driver() const {
  return path::join(path::parent(path),
                    replace_all(replace_all(path::name(path), "clang++", "clang"), "g++", "gcc"));
}

const Toolkit* Inventory::active_toolkit() const {
  return first_where(toolkits, &Toolkit::active);
}

const Toolkit* Inventory::toolkit_at(const std::string& root) const {
  return first_where(toolkits, [&](const Toolkit& each) { return each.root == root; });
}

const Selection* Inventory::selection(Selection::Consumer consumer) const {
  return first_where(selections, [&](const Selection& each) { return each.consumer == consumer; });
}

const Framework* Inventory::framework(std::string_view name) const {
  return first_where(frameworks, [&](const Framework& each) { return each.name == name; });
}

}  // namespace cudoctor
