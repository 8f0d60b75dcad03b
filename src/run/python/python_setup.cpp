#include "run/python/python_setup.h"

#include "base/embedded.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/pattern.h"
#include "binary/contents.h"
#include "binary/verdict.h"
#include "compat/releases.h"
#include "plan/wheel.h"
#include "python/installer.h"
#include "run/python/build_hook.h"

namespace cudoctor {
namespace {

/// torch refuses an architecture that is missing from its own list. The nearest older one runs too, by its
/// PTX.
std::vector<Arch> archs_torch_accepts(const std::vector<Arch>& wanted, const Framework& torch,
                                      const FileSystem& files) {
  static const Pattern list(R"(supported_arches = \[([^\]]*)\])");
  static const Pattern plain_arch(R"re(['"](\d+\.\d)['"])re");
  const std::string text = files.read(torch.path + "/utils/cpp_extension.py").value_or("");
  const std::string listed = list.search(text)[1];
  std::vector<Arch> accepted;
  for (const Arch arch : wanted) {
    Arch best;
    for (const Match& match : plain_arch.search_all(listed)) {
      const Arch each = Arch::parse(match[1]).value_or(Arch());
      best = each <= arch ? std::max(best, each) : best;
    }
    add_once(accepted, best ? best : arch);
  }
  std::sort(accepted.begin(), accepted.end());
  return accepted;
}

/// Without this variable torch asks the GPU for its architecture, and fails if there is none.
void set_torch_archs(RunSetup& setup, const SetupInputs& given, const Plan& plan, const Framework& torch) {
  constexpr const char* name = "TORCH_CUDA_ARCH_LIST";
  if (!setup.environment.get(name).empty()) {
    return;
  }
  // torch's headers need half-precision arithmetic, which nvcc's oldest targets lack.
  const CudaRelease* release = cuda_release(plan.cuda);
  const Arch fallback =
      std::max((release != nullptr ? *release : cuda_releases().back()).default_arch, Arch{70});
  const std::vector<Arch> archs =
      archs_torch_accepts(plan.archs.empty() ? std::vector{fallback} : plan.archs, torch, given.host.files);
  setup.environment.set(name, join(map_each(archs, &Arch::dotted), ";") + "+PTX");
  setup.notes.push_back(
      fmt::format("set {}={}{}", name, setup.environment.get(name),
                  plan.archs.empty() ? "; no GPU is known here, so name yours with --gpu" : ""));
}

void ask_for_gpu_build(RunSetup& setup, const InstallCommand& command, const Plan& plan) {
  for (const Row& row : embedded_table("data/gpu_build_variables.tsv")) {
    const std::string& name = row.at("variable");
    const bool can_build = row.at("part").empty() || has_part(*plan.toolkit, row.at("part"));
    if (can_build && !setup.environment.is_set(name) && Pattern(row.at("packages")).found_in(command.text)) {
      const std::string value =
          replace_all(row.at("value"), "{archs}", join(map_each(plan.archs, &Arch::digits), ";"));
      setup.environment.set(name, value);
      setup.notes.push_back(fmt::format("set {}={}, to get a GPU build", name, shell_word(value)));
    }
  }
}

/// Empty if it can run on every GPU, or if that is unknown.
std::string why_torch_cannot_run(const Framework& torch, const Inventory& inventory, const Host& host) {
  if (torch.accelerator == "cpu") {
    return "it was built without CUDA";
  }
  auto core = read_binary(host.files, torch.path + "/lib/libtorch_cuda.so");
  if (!core) {
    return "";
  }
  judge_device_code(core->binary, inventory, host.environment);
  if (core->binary.faults.driver_too_old) {
    return fmt::format("driver {} is too old for its CUDA {}", inventory.driver.version.str(),
                       torch.cuda.str());
  }
  const GpuVerdict* failure = first_where(
      core->binary.verdicts, [](const GpuVerdict& each) { return each.failing * 2 > each.containers; });
  return failure != nullptr ? "it has no code for compute capability " + failure->gpu.dotted() : "";
}

void warn_if_torch_cannot_run(RunSetup& setup, const SetupInputs& given, const Framework& torch) {
  const std::string why = why_torch_cannot_run(torch, given.inventory, given.host);
  if (why.empty()) {
    return;
  }
  const std::string command = choose_wheel(given.inventory, {.package = "torch"}).command;
  setup.notes.push_back(
      fmt::format("warning: torch {} cannot run on this GPU, because {}. An extension built now must be "
                  "rebuilt for the next "
                  "torch, so {}",
                  torch.version, why,
                  command.empty() ? "see `cudoctor wheel torch` first" : "run this first: " + command));
}

void warn_of_other_pip(RunSetup& setup, const SetupInputs& given) {
  const Python& python = given.inventory.python;
  if (const std::string owner = other_python_of_pip(given.host, python, setup.command); !owner.empty()) {
    setup.notes.push_back(
        fmt::format("warning: this pip installs into {}, and not into the environment {}. For that, use `{}`",
                    owner, python.prefix, shell_line(pip_command(python, "install"))));
  }
}

/// torch compiles with Ninja, and looks for it on PATH even if the environment is not active.
void find_ninja(RunSetup& setup, const SetupInputs& given) {
  const std::string folder = given.inventory.python.prefix + "/bin";
  if (given.host.which("ninja").empty() && given.host.files.is_program(folder + "/ninja")) {
    setup.environment.set("PATH", setup.environment.get("PATH") + ":" + folder);
    setup.notes.push_back(fmt::format("added {} to the end of PATH, for its ninja", folder));
  }
}

/// torch brings its own libraries, and a toolkit's would be loaded in their place.
void keep_toolkit_off_loader_path(RunSetup& setup, const SetupInputs& given) {
  constexpr const char* name = "LD_LIBRARY_PATH";
  if (!given.host.environment.is_set(name)) {
    setup.environment.unset(name);
  }
}

}  // namespace

Status set_up_python(RunSetup& setup, const SetupInputs& given, const Plan& plan) {
  const Inventory& inventory = given.inventory;
  const Invocation& invocation = given.project.invocation;
  const InstallCommand command = read_install_command(given.host, invocation, inventory);
  const Framework* torch = command.torch(inventory);
  const bool builds = command.installs || given.project.uses_torch;
  const bool runs_python = !invocation.is_build && !invocation.python.empty();
  const bool has_own_gpu = !inventory.gpus.empty() && !inventory.hardware_given;
  // With a toolkit of another major, asking for a GPU build would break a CPU build that works.
  const bool can_build_for_gpu =
      plan.toolkit != nullptr && (torch == nullptr || torch->cuda.major() == plan.cuda.major());
  if (plan.toolkit != nullptr && (given.project.uses_torch || (torch != nullptr && torch->cuda)) &&
      (builds || (runs_python && !has_own_gpu))) {
    set_torch_archs(setup, given, plan, torch != nullptr ? *torch : Framework());
  }
  if (torch != nullptr && (builds || runs_python)) {
    find_ninja(setup, given);
  }
  if (!command.installs) {
    return done;
  }
  warn_of_other_pip(setup, given);
  if (command.coming_torch) {
    keep_toolkit_off_loader_path(setup, given);
  } else if (torch != nullptr && !inventory.gpus.empty()) {
    warn_if_torch_cannot_run(setup, given, *torch);
  }
  const bool wants_gpu_build =
      can_build_for_gpu && !plan.archs.empty() && setup.environment.get("FORCE_CUDA") != "0";
  if (wants_gpu_build) {
    ask_for_gpu_build(setup, command, plan);
  }
  const bool names_gpus = wants_gpu_build && inventory.hardware_given;
  return given.is_dry() ? done
                        : add_build_hook(setup.environment, given, command,
                                         names_gpus ? plan.archs : std::vector<Arch>());
}

}  // namespace cudoctor
