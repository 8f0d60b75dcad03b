#include "python/installer.h"

#include "base/lists.h"
#include "base/path.h"
#include "base/pattern.h"

namespace cudoctor {

bool installs_with_uv(const Python& python) {
  using enum Python::Manager;
  return python.manager == uv || python.manager == uv_project ||
         (python.manager != system && python.has_uv && !python.has_pip);
}

Strings pip_command(const Python& python, const std::string& verb) {
  // A snapshot of 0.1.0 does not say how its Python was chosen, and it was always by PATH.
  const bool on_path = python.on_path || python.chosen_by.empty();
  const std::string program = on_path ? path::name(python.program) : python.program;
  if (installs_with_uv(python)) {
    // Without --python, uv goes by VIRTUAL_ENV and by the folder that the command is typed in.
    return python.program.empty() ? Strings{"uv", "pip", verb}
                                  : Strings{"uv", "pip", verb, "--python", python.program};
  }
  // A bare `pip` can belong to another Python.
  Strings words = python.program.empty() ? Strings{"pip", verb} : Strings{program, "-m", "pip", verb};
  append(words, verb == "uninstall" ? Strings{"-y"} : Strings());
  return words;
}

std::string other_python_of_pip(const Host& host, const Python& python, const Strings& command) {
  const bool names_python =
      host.environment.is_set("PIP_PYTHON") ||
      any_where(command, [](const std::string& word) { return word.starts_with("--python"); });
  if (command.empty() || !is_one_of(command.front(), {"pip", "pip3"}) || names_python ||
      python.manager == Python::Manager::system || !python.on_path) {
    return "";
  }
  static const Pattern first_line(R"(^#! ?(/\S+/python[\d.]*)\s)");
  const std::string start = host.files.head(host.which(command.front()), 4096);
  const std::string owner = first_line.search(start)[1];
  return owner.empty() || host.files.same_file(path::parent(owner), python.prefix + "/bin") ? "" : owner;
}

Strings conda_command(const Python& python, const std::string& verb) {
  Strings words = {python.conda_client.empty() ? "conda" : python.conda_client, verb, "--yes", "--prefix",
                   python.prefix};
  append(words, verb == "install" ? Strings{"-c", "conda-forge"} : Strings());
  return words;
}

void add_command(std::vector<Strings>& commands, Strings start, const Strings& words) {
  if (!words.empty()) {
    append(start, words);
    commands.push_back(std::move(start));
  }
}

}  // namespace cudoctor
