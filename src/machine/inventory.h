/// Everything that cudoctor knows about one machine, as plain data. A snapshot is a saved Inventory, and the
/// checks read nothing else. Empty strings and versions mean "none" or "could not be read".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/arch.h"
#include "base/text.h"
#include "base/version.h"
#include "machine/python_facts.h"
#include "machine/request.h"
#include "sys/environment.h"

namespace cudoctor {

struct VersionClaim {
  std::string source;  ///< the file that gives this version
  Version version;
};

struct Toolkit {
  Version version;   ///< with as many fields as its files give: 12.4.131
  std::string root;  ///< a real path; unique among toolkits
  /// nvidia, debian, arch, conda, pip, hpc-sdk, spack, easybuild, jetson, windows, cudoctor or other
  std::string origin;
  Strings aliases;     ///< other paths that lead here, cudoctor's views included
  std::string owner;   ///< `dpkg: cuda-nvcc-12-4`
  std::string module;  ///< the module that selects it: `cuda/12.4`
  std::string nvcc;    ///< the compiler itself, not a wrapper script
  std::string nvvm;    ///< the folder that holds `libdevice`
  Strings bin_dirs;    ///< where nvcc's helpers are
  Strings include_dirs;
  Strings library_dirs;
  Strings stub_dirs;
  Strings libraries;  ///< NVIDIA's `lib*.so*` and `lib*.a` file names in library_dirs
  Strings missing;    ///< what it lacks to compile and link: `nvcc`, `headers`, `runtime`, `nvvm`
  std::vector<VersionClaim> claims;
  int newest_gcc = 0;  ///< from its own host_config.h, else from the table; 0 if unknown
  int newest_clang = 0;
  bool usable = true;   ///< false if it is for Windows or for another processor
  bool active = false;  ///< the toolkit in effect

  bool complete() const { return usable && missing.empty(); }
  /// Whether it is only what an uninstall left behind: it has no nvcc, no headers and no runtime.
  bool is_remnant() const;
};

/// A copy of cuDNN or NCCL. Its header and its library can be of different releases, and either can be
/// absent.
struct Addon {
  Version header_version;
  std::string header;       ///< the one that holds the version: cudnn_version.h, or cudnn.h up to 7
  Version library_version;  ///< only the major version if no file gives more
  std::string library;      ///< its path, which ends in the soname
  int cuda_major = 0;       ///< the CUDA that it was built for; 0 if unknown
  bool linkable = false;    ///< the unversioned `.so` is beside the library
  std::string origin;
  std::string owner;
  bool usable = true;

  /// The library's version. The header's is used if there is no other, or if it is the same release with more
  /// fields.
  const Version& version() const;
};

struct HostCompiler {
  std::string family;  ///< `gcc` or `clang`
  Version version;
  std::string path;          ///< the C++ driver, or the C driver if there is no other
  bool compiles_cxx = true;  ///< false for a gcc without its cc1plus, and for one that does not exist

  /// Where its C driver would be.
  std::string c_driver() const;
};

struct Gpu {
  std::string name;
  Arch capability;
  std::string uuid;
  uint64_t memory_total = 0;  ///< bytes
  uint64_t memory_free = 0;
  std::string compute_mode;  ///< `default`, `exclusive` or `prohibited`
  bool mig = false;
  int process_count = 0;
  std::string pci;  ///< `0000:01:00.0`
  int mig_instances = 0;
  int nvml_status = 0;              ///< why NVML could not reach it: 15 when it fell off the bus
  uint64_t uncorrected_errors = 0;  ///< of its memory, since the driver was loaded
  /// It has no memory of its own, as in a Jetson or a DGX Spark. The two sizes are then the system's.
  bool shares_system_memory = false;
};

/// The driver's libraries, and what they answered.
struct Driver {
  enum class Probe { not_run, answered, hung, crashed };

  Version version;          ///< of the libraries, else of the kernel module; empty when there is no driver
  Version cuda;             ///< the newest CUDA that it supports
  std::string library;      ///< the libcuda.so.1 that the loader finds
  std::string library_via;  ///< by which rule: `LD_LIBRARY_PATH`, `ld.so.cache`, ...
  Version library_version;  ///< from the name of that file
  bool library_is_stub = false;
  bool library_is_compat = false;
  std::vector<int> compat_branches;  ///< kernel driver branches that the compat library says it accepts
  Strings other_libraries;           ///< real libcuda.so.1 files that the loader does not take
  Version nvml_version;              ///< from the name of the libnvidia-ml.so.1 that the loader finds
  Probe probe = Probe::not_run;
  std::string probe_step;           ///< the call that hung or crashed
  std::optional<int> nvml_status;   ///< of nvmlInit
  std::optional<int> init_status;   ///< of cuInit
  std::optional<int> visible_gpus;  ///< from cuDeviceGetCount
  std::string nvml_library;
  int probe_signal = 0;  ///< the signal of the crash; 0 if the library ended the process itself
};

/// The driver's kernel module and the cards, from /proc, /sys and /dev.
struct Kernel {
  std::string release;              ///< `uname -r`
  std::optional<int> nvidia_cards;  ///< on the PCI bus; unknown where /sys does not show it
  int nvswitches = 0;
  bool fabric_manager_running = false;
  Strings modules;  ///< which of nvidia, nvidia_uvm, nouveau, nova_core and vfio_pci are loaded
  Version loaded_module;
  Version module_on_disk;  ///< for the running kernel: what a reboot would load
  bool has_module_on_disk = false;
  Strings other_kernels_with_module;
  bool secure_boot = false;
  Strings device_files;      ///< /dev/nvidia* and /dev/dxg
  int device_errno = 0;      ///< from opening /dev/nvidiactl
  std::string device_group;  ///< its group's name
  int uvm_errno = 0;         ///< from opening /dev/nvidia-uvm, after cuInit: EIO if that module is stuck
  Strings card_drivers;      ///< what the cards are bound to: `nvidia`, `nouveau`, `NovaCore`, `vfio-pci`
  bool open_module = false;  ///< the loaded module is the open one
  std::string module_file;   ///< for the running kernel
  std::optional<bool> module_signed;
  std::string module_blacklist;  ///< the file that keeps the module from loading
  Version dkms_version;          ///< the newest driver whose source DKMS has
  bool has_headers = false;      ///< the running kernel's headers, which DKMS needs
  bool fabric_manager_installed = false;
  /// The loaded module is the closed one. Both this and `open_module` are false where /proc does not say.
  bool closed_module = false;
  std::vector<int> card_ids;  ///< the PCI device ids of the cards that no other driver holds
};

struct Platform {
  std::string processor;     ///< `x86_64`, `aarch64`
  std::string distribution;  ///< os-release's ID, then its ID_LIKE: `ubuntu debian`
  Version distribution_version;
  Version glibc;
  bool wsl = false;
  bool container = false;
  bool jetson = false;    ///< its driver has version numbers of its own
  std::string scheduler;  ///< `slurm`, `lsf` or `pbs`, where its commands are installed
};

/// Which toolkit one tool, such as the shell or CMake, would use.
struct Selection {
  enum class Consumer {
    shell,
    makefile,
    cmake,  ///< the compiler of `project(x CXX CUDA)`
    cmake_cache,
    torch_extensions,
    loader,
    cmake_find_cuda_toolkit,  ///< `find_package(CUDAToolkit)` in a project that has not enabled CUDA
    cmake_find_cuda,          ///< the older `find_package(CUDA)`
  };

  Consumer consumer = Consumer::shell;
  std::string root;  ///< a Toolkit's root; empty if `path` leads to none
  std::string path;  ///< what it finds: /usr/bin/nvcc
  std::string via;   ///< the variable that decides (`PATH`, `CUDA_HOME`), `default`, `ld.so.cache` or a file
  std::string detail;  ///< `entry 3 of PATH`, `/usr/local/cuda -> /etc/alternatives/cuda -> ...`
};

/// A variable that is meant to name a toolkit or its nvcc: CUDA_HOME, CUDA_PATH, CUDACXX, ...
struct ToolkitVariable {
  enum class State { valid, missing, is_list, inside_toolkit, not_a_toolkit, unreadable };

  std::string name;
  std::string value;
  State state = State::valid;
  std::string root;  ///< the toolkit that it names, or probably should name
};

/// An nvcc on PATH.
struct PathEntry {
  int position = 0;  ///< from 1
  std::string nvcc;
  std::string root;
  bool bare_link = false;  ///< a link with no nvcc.profile beside it, so nvcc finds no headers
};

/// A line of a shell's start-up file that sets a variable to a CUDA path.
struct StartupLine {
  std::string file;
  int line = 0;
  std::string variable;
  std::string text;      ///< the command that sets it, without the rest of the line
  std::string root;      ///< the toolkit that it names, if any
  bool appends = false;  ///< it puts its entry after the old value
};

struct Inventory {
  std::string host;
  Platform platform;
  Environment environment;  ///< only the variables that matter to CUDA

  std::vector<Toolkit> toolkits;  ///< newest first
  std::string active_reason;      ///< why that one is in effect: `first on PATH`
  /// What the user had asked for when the machine was examined. The planner is given its request separately.
  Request request;
  std::string request_error;  ///< why the request cannot be met; no toolkit is then in effect
  std::vector<Selection> selections;
  std::vector<ToolkitVariable> toolkit_variables;
  std::vector<PathEntry> nvcc_on_path;
  std::vector<StartupLine> startup_lines;

  std::vector<Addon> cudnn;
  std::vector<Addon> nccl;
  /// The header that a build with the toolkit in effect would include, and the library that it would get.
  Addon cudnn_in_effect;
  Addon nccl_in_effect;

  std::vector<HostCompiler> compilers;
  HostCompiler host_compiler;     ///< the one that nvcc would run
  std::string host_compiler_via;  ///< `PATH`, `NVCC_CCBIN`, `NVCC_PREPEND_FLAGS`, `nvcc.profile` or a wrapper
  HostCompiler cmake_host_compiler;  ///< the one that CUDAHOSTCXX names; its path is empty if that is not set

  Driver driver;
  Kernel kernel;
  std::vector<Gpu> gpus;
  /// `gpus` and `driver` were given by --gpu, --driver or --target, so this machine's own hardware is not
  /// checked.
  bool hardware_given = false;
  std::string hardware_source;  ///< what gave them: `--gpu and --driver`, `the snapshot of node01`

  Python python;
  std::vector<Framework> frameworks;

  Strings unchecked;  ///< what could not be examined, and why

  const Toolkit* active_toolkit() const;
  const Toolkit* toolkit_at(const std::string& root) const;
  const Selection* selection(Selection::Consumer consumer) const;
  const Framework* framework(std::string_view name) const;
};

}  // namespace cudoctor
