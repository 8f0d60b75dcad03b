/// Commands that change an environment, for the tool that manages it.
#pragma once

#include "machine/python_facts.h"
#include "sys/host.h"

namespace cudoctor {

/// Whether wheels are installed there with `uv pip`, not with pip.
bool installs_with_uv(const Python& python);

/// The start of a command: `python3 -m pip install`, or `uv pip uninstall --python .venv/bin/python3`.
/// `verb` is `install` or `uninstall`. The command asks no question.
Strings pip_command(const Python& python, const std::string& verb);

/// The Python that `command` installs into, if it starts with a bare `pip` that is not this environment's.
/// That is common, because uv and conda make environments with no pip. Empty otherwise.
std::string other_python_of_pip(const Host& host, const Python& python, const Strings& command);

/// The start of a command for a conda environment. `verb` is `install` or `remove`.
Strings conda_command(const Python& python, const std::string& verb);

/// Adds the command that is `start` followed by `words`, unless there are no words.
void add_command(std::vector<Strings>& commands, Strings start, const Strings& words);

}  // namespace cudoctor
