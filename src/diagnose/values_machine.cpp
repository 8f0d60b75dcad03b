/// What this machine shows about an event. All of these are empty for the log of another machine.
/// Files are read only through `Case::host`.
#include "advice/fixes.h"
#include "base/lists.h"
#include "base/path.h"
#include "diagnose/driver_state.h"
#include "diagnose/names.h"
#include "diagnose/values.h"
#include "python/installer.h"
#include "toolchain/linker.h"
#include "toolchain/loader.h"

namespace cudoctor {
namespace {

/// The toolkit's folders that a compiler needs for the missing header, joined as for CPATH.
std::string folders_of_header(const Subject& s) {
  const Toolkit* toolkit = s.c.toolkit();
  for (const std::string& above :
       toolkit != nullptr && s.c.host != nullptr ? toolkit->include_dirs : Strings()) {
    if (s.c.host->files.is_file(path::join(above, s.event.name))) {
      return above;
    }
    if (s.c.host->files.is_file(path::join(above + "/cccl", s.event.name))) {
      return fmt::format("{0}/cccl:{0}", above);
    }
  }
  return "";
}

std::string name_for_linker(const Subject& s) {
  const std::string library = value_of(s, "library");
  if (library.empty() && s.event.sign == Sign::missing_package) {
    return contains(lower(s.event.name), "nvml") ? "nvidia-ml" : "cuda";
  }
  return library;
}

LinkerResult usual_link(const Subject& s) {
  return find_for_linker(s.c.host->files, name_for_linker(s), linker_folders(*s.c.host));
}

std::string linker_report(const Subject& s) {
  if (s.c.host == nullptr) {
    return "";
  }
  const LinkerResult usual = usual_link(s);
  if (!usual.path.empty()) {
    return fmt::format(
        "from this shell the linker does find {}, so the build ran with other variables or another linker",
        usual.path);
  }
  Strings parts = {"the linker does not find it in its own folders"};
  for (const std::string& file : usual.incompatible) {
    parts.push_back(file + " is for another processor");
  }
  if (!usual.versioned.empty()) {
    parts.push_back(usual.versioned.front() + " does not count, because -l needs the name that ends in .so");
  }
  return join(parts, "; ");
}

/// Any toolkit's stub will do for the driver's libraries.
std::string folder_for_linker(const Subject& s) {
  const Toolkit* own = s.c.toolkit();
  const std::string name = name_for_linker(s);
  const NvidiaLibrary* library = nvidia_library(name);
  if (s.c.host == nullptr || library == nullptr) {
    return "";
  }
  const bool is_stub = library->owner == Owner::driver;
  Strings folders = own == nullptr ? Strings() : is_stub ? own->stub_dirs : own->library_dirs;
  for (const Toolkit& toolkit : s.c.machine.toolkits) {
    append(folders, is_stub ? toolkit.stub_dirs : Strings());
  }
  const std::string file = find_for_linker(s.c.host->files, name, folders).path;
  return file.empty() ? "" : path::parent(file);
}

std::string folder_for_loader(const Subject& s) {
  const Inventory& machine = s.c.machine;
  Strings folders;
  if (!machine.driver.library.empty() && !machine.driver.library_is_stub) {
    folders.push_back(path::parent(machine.driver.library));
  }
  for (const Toolkit& toolkit : machine.toolkits) {
    append(folders, toolkit.usable ? toolkit.library_dirs : Strings());
  }
  for (const std::vector<Addon>* addons : {&machine.cudnn, &machine.nccl}) {
    append(folders, map_each(*addons, [](const Addon& each) { return path::parent(each.library); }));
  }
  const std::string* holder = first_where(folders, [&](const std::string& folder) {
    return s.c.host != nullptr && folder.starts_with('/') &&
           s.c.host->files.is_file(path::join(folder, s.event.name));
  });
  return holder != nullptr ? *holder : "";
}

std::string loader_misses(const Subject& s) {
  return yes_if(s.c.host != nullptr && contains(s.event.name, ".so") &&
                Loader(*s.c.host).find(s.event.name).path.empty());
}

/// The copy of the library in `detail` that LD_LIBRARY_PATH puts first.
std::string copy_on_library_path(const Subject& s) {
  const Resolution first = s.c.host != nullptr && contains(s.event.detail, ".so")
                               ? Loader(*s.c.host).find(s.event.detail)
                               : Resolution();
  return first.via == "LD_LIBRARY_PATH" ? first.path : "";
}

/// The cuDNN of the version that the event found, if LD_LIBRARY_PATH leads to it.
std::string cudnn_on_library_path(const Subject& s) {
  const Addon* copy = first_where(s.c.machine.cudnn, [&](const Addon& each) {
    return s.event.found && each.version() == s.event.found &&
           !drop_from(s.c.machine, "LD_LIBRARY_PATH", path::parent(each.library)).commands.empty();
  });
  return copy != nullptr ? copy->library : "";
}

std::string program_on_path(const Subject& s) {
  return s.c.host != nullptr ? s.c.host->which(s.event.sign == Sign::missing_program ? s.event.name : "nvcc")
                             : "";
}

std::string fitting_compiler(const Subject& s) {
  const Toolkit* toolkit = s.c.toolkit();
  const HostCompiler* compiler = toolkit != nullptr ? choose_host_compiler(s.c.machine, *toolkit) : nullptr;
  return compiler != nullptr ? compiler->path : "";
}

std::string installed_cudnn(const Subject& s) {
  return some_of(map_each(s.c.machine.cudnn, [](const Addon& each) {
    return each.library.empty() ? each.header : each.library;
  }));
}

const Addon* nccl_for_building(const Subject& s) {
  return first_where(s.c.machine.nccl,
                     [](const Addon& each) { return each.usable && each.linkable && !each.header.empty(); });
}

std::string owner_of_other_pip(const Subject& s) {
  return s.c.host != nullptr && s.c.machine.framework(s.event.name) != nullptr
             ? other_python_of_pip(*s.c.host, s.c.machine.python, split_words(value_of(s, "own_command")))
             : "";
}

std::string build_lacks(const Subject& s, const Addon& in_effect) {
  return yes_if(s.c.here && (in_effect.header.empty() || !in_effect.linkable));
}

}  // namespace

ValueTable values_of_this_machine() {
  return {
      {"here", [](const Subject& s) { return yes_if(s.c.here); }},
      {"files_here", [](const Subject& s) { return yes_if(s.c.host != nullptr); }},
      {"from_run", [](const Subject& s) { return yes_if(s.c.from_run()); }},
      {"toolkit",
       [](const Subject& s) { return s.c.toolkit() != nullptr ? toolkit_label(*s.c.toolkit()) : ""; }},
      {"libdevice_root",
       [](const Subject& s) {
         return s.c.toolkit() != nullptr && !s.c.toolkit()->nvvm.empty() ? path::parent(s.c.toolkit()->nvvm)
                                                                         : "";
       }},
      {"header_folder", folders_of_header},
      {"linker_report", linker_report},
      {"linker_misses",
       [](const Subject& s) { return yes_if(s.c.host != nullptr && usual_link(s).path.empty()); }},
      {"link_folder", folder_for_linker},
      {"load_folder", folder_for_loader},
      {"loader_misses", loader_misses},
      {"copy_on_path", copy_on_library_path},
      {"program_on_path", program_on_path},
      {"owner_of_other_pip", owner_of_other_pip},
      {"environment_install",
       [](const Subject& s) {
         return s.c.here ? shell_line(pip_command(s.c.machine.python, "install")) : "";
       }},
      {"fitting_compiler", fitting_compiler},
      {"no_driver_here",
       [](const Subject& s) {
         return yes_if(s.c.here && driver_state(s.c.machine) == DriverState::no_gpu &&
                       s.c.machine.driver.library.empty());
       }},
      {"installed_cudnn", installed_cudnn},
      {"cudnn_header", [](const Subject& s) { return s.c.machine.cudnn_in_effect.header_version.str(); }},
      {"cudnn_on_path", cudnn_on_library_path},
      {"build_lacks_cudnn", [](const Subject& s) { return build_lacks(s, s.c.machine.cudnn_in_effect); }},
      {"build_lacks_nccl", [](const Subject& s) { return build_lacks(s, s.c.machine.nccl_in_effect); }},
      {"nccl_include",
       [](const Subject& s) {
         return nccl_for_building(s) != nullptr ? path::parent(nccl_for_building(s)->header) : "";
       }},
      {"nccl_lib",
       [](const Subject& s) {
         return nccl_for_building(s) != nullptr ? path::parent(nccl_for_building(s)->library) : "";
       }},
  };
}

}  // namespace cudoctor
