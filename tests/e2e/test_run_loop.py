"""The outer loop of `run`: a failed call leads to another set-up. Most sources are for g++, which is quick."""

import os
import pty
import shutil

import pytest
from lab import device_code, install, run_path, small_cudnn, write_all
from toolkits import classic_toolkit, lend_conda

PRINT = '#include <cstdio>\n#include <cuda_runtime_api.h>\nint early();\nint main() { printf("%d %d", early(), CUDART_VERSION); }\n'
EARLY = "#include <cuda_runtime_api.h>\nint early() { return CUDART_VERSION; }\n"
MAKEFILE = "app: early.o late.o\n\tg++ -o $@ $^ $(LIBS)\n%.o: %.cpp\n\tg++ -c $<\n"
CMAKE = (
    "cmake_minimum_required(VERSION 3.18)\nproject(app CXX)\nfind_package(CUDAToolkit REQUIRED)\n"
    'if(NOT MINE STREQUAL "kept")\nmessage(FATAL_ERROR "lost")\nendif()\n'
    "add_executable(app early.cpp late.cpp)\ntarget_link_libraries(app CUDA::cudart)\n"
)


def rejecting(condition):
    """Code that no table and no cure knows about, so that only a trial can choose the toolkit."""
    return f'#include <cuda_runtime_api.h>\nstatic_assert(!(CUDART_VERSION {condition}), "wrong CUDA");\n'


@pytest.fixture
def box(box):
    """13.2 is in effect. The project's second file needs 12.4."""
    box.show(classic_toolkit("12.4"), "/usr/local/cuda-12.4")
    install(box, "13.2")
    write_all(box, {"Makefile": MAKEFILE, "early.cpp": EARLY, "late.cpp": PRINT + rejecting(">= 13000")})
    return box


def test_make_starts_again_with_the_toolkit_that_passes_and_the_next_build_fails_nowhere(box):
    first = box.cudoctor("run", "--", "make").ok()
    assert "late.cpp does not compile with CUDA 13.2" in first.err
    assert box.sh("./app").out == "12040 12040"
    assert {path.name for path in box.work.iterdir()} == {
        "Makefile",
        "app",
        "early.cpp",
        "early.o",
        "late.cpp",
        "late.o",
    }

    assert "error" not in box.cudoctor("run", "--", "make", "-B").ok().err
    plan = box.cudoctor("run", "--dry-run", "--json", "--", "make").json["plan"]
    assert plan["cuda"] == "12.4"
    os.unlink(plan["remembered"])
    assert box.cudoctor("run", "--dry-run", "--json", "--", "make").json["plan"]["cuda"] == "13.2"


def test_a_newer_toolkit_is_tried_too(box):
    box.put_on_path("/usr/local/cuda-12.4/bin")
    box.write("late.cpp", PRINT + rejecting("< 13000"))
    box.cudoctor("run", "--", "make").ok()
    assert box.sh("./app").out == "13020 13020"


@pytest.mark.parametrize("choice", ["option", "pin"])
def test_the_users_choice_stays_even_against_what_was_learnt(box, choice):
    box.cudoctor("run", "--", "make").ok()
    if choice == "pin":
        box.write(".cuda-version", "13.2\n")
    outcome = box.cudoctor("run", *(["--cuda", "13.2"] if choice == "option" else []), "--", "make", "-B")
    assert outcome.code == 2
    assert outcome.out.count("g++ -c late.cpp") == 1


def test_a_script_runs_once_unless_retry_is_given(box):
    script = ["sh", "-c", "echo >>runs; make"]
    outcome = box.cudoctor("run", "--", *script)
    assert (outcome.code, (box.work / "runs").read_text()) == (2, "\n")
    assert "CUDA 12.4 should get further, and is remembered" in outcome.err and "--retry" in outcome.err
    box.cudoctor("run", "--", *script).ok()
    assert box.sh("./app").out == "12040 12040"

    box.sh("rm -r runs *.o ~/.local/share/cudoctor/projects").ok()
    box.cudoctor("run", "--retry", "--", *script).ok()
    assert (box.work / "runs").read_text() == "\n\n"


@pytest.mark.parametrize("folder", ["", "/usr/bin/"])
def test_todays_gcc_stands_in_for_an_old_one_that_the_build_names(box, folder):
    makefile = f"app: main.cpp c.c\n\t{folder}gcc-4.8 -c c.c\n\t{folder}g++-4.8 -o app main.cpp c.o\n"
    main = '#include <iostream>\n#include <cuda.h>\nextern "C" int c();\nint main() { std::cout << c() + CUDA_VERSION; }\n'
    write_all(
        box, {"Makefile": makefile, "c.c": "int c(void) { int new = 1; return new; }\n", "main.cpp": main}
    )
    assert f"stands in for {folder}g++-4.8, which is absent" in box.cudoctor("run", "--", "make").ok().err
    assert box.sh("./app").out == "13021"
    assert "No such file" not in box.cudoctor("run", "--", "make", "-B").ok().err


READS_CUDNN_H = """\
cmake_minimum_required(VERSION 3.18)
project(app CXX)
find_path(HEADERS cudnn.h PATHS ${CUDNN_ROOT}/include)
file(READ ${HEADERS}/cudnn.h text)
if(NOT text MATCHES "define CUDNN_MINOR +([0-9]+)")
  message(STATUS "Found cuDNN: ver. ??? found")
  message(${SEVERITY} "This needs a newer cuDNN.")
endif()
add_executable(app main.cpp)
target_compile_definitions(app PRIVATE SEEN=${CMAKE_MATCH_1}+0)
target_include_directories(app PRIVATE ${HEADERS})
"""


@pytest.mark.parametrize(
    ("severity", "options", "printed"),
    [("FATAL_ERROR", [], "9 14"), ("STATUS", [], "9 0"), ("FATAL_ERROR", ["--no-backports"], None)],
)
def test_cudnn_h_shows_its_version_once_a_script_has_failed_without_it(box, severity, options, printed):
    cudnn = small_cudnn(box, "9.14.0", ["cudnnCreate"])
    (cudnn / "include/cudnn.h").rename(cudnn / "include/cudnn_version.h")
    box.write(cudnn / "include/cudnn.h", '#include "cudnn_version.h"\n')
    main = '#include <cstdio>\n#include <cudnn.h>\nint main() { printf("%d %d", CUDNN_MAJOR, SEEN); }\n'
    write_all(box, {"CMakeLists.txt": READS_CUDNN_H, "main.cpp": main})
    configure = ["cmake", "-B", "build", f"-DCUDNN_ROOT={cudnn}", f"-DSEVERITY={severity}"]
    configured = box.cudoctor("run", *options, "--", *configure)
    if printed is None:
        assert configured.code == 1
        assert "moved it to cudnn_version.h" in " ".join(configured.err.split())
        return
    assert ("put cuDNN's version into cudnn.h" in configured.ok().err) == (severity == "FATAL_ERROR")
    box.cudoctor("run", "--", "make", "-C", "build").ok()
    assert box.sh("build/app").out == printed


def test_todays_gcc_stands_in_for_an_old_one_that_cmake_is_told_to_use(box):
    lists = "cmake_minimum_required(VERSION 3.18)\nset(CMAKE_CXX_COMPILER g++-5)\nproject(app CXX)\nadd_library(early early.cpp)\n"
    box.write("CMakeLists.txt", lists)
    assert "stands in for g++-5" in box.cudoctor("run", "--", "cmake", "-B", "build").ok().err
    box.cudoctor("run", "--", "make", "-C", "build").ok()


@pytest.mark.parametrize(
    ("compiler", "options"),
    [
        ("g++-99", []),
        ("aarch64-linux-gnu-g++-5", []),
        ("/opt/cross/g++-5", []),
        ("/usr/bin/g++-5", ["--no-namespace"]),
    ],
)
def test_no_gcc_stands_in_for_a_newer_or_foreign_one_or_without_a_way_to_reach_it(box, compiler, options):
    box.write("Makefile", f"early.o:\n\t{compiler} -c early.cpp\n")
    outcome = box.cudoctor("run", *options, "--", "make")
    assert outcome.code == 2
    assert outcome.out.count("-c early.cpp") == 1 and "stands in" not in outcome.err


def on_terminal(box, command, answers):
    master, slave = pty.openpty()
    os.write(master, answers)
    with box.start(box.binary, "run", *command, stdin=slave, stdout=slave, stderr=slave) as process:
        os.close(slave)
        shown = b""
        try:
            while piece := os.read(master, 4096):
                shown += piece
        except OSError:  # the last writer has gone
            os.close(master)
    return process.returncode, shown.decode()


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 2)])
def test_a_terminal_is_offered_the_restart(box, answer, status):
    code, shown = on_terminal(box, ["--", "sh", "-c", "echo >>runs; make"], answer)
    assert "Run the command again" in shown
    assert code == status


def test_a_terminal_is_offered_the_install_with_its_size(box):
    lend_conda(box)
    box.write("late.cpp", PRINT + "#include <nvjpeg.h>\n")
    code, shown = on_terminal(box, ["--", "make"], b"n\n")
    assert code == 2
    assert "lacks nvjpeg" in shown and "B to download" in shown and "download? [Y/n]" in shown
    assert not list(box.home.glob(".local/share/cudoctor/toolkits/*"))


def test_a_bug_of_the_project_moves_nothing_and_installs_nothing(box):
    box.write("late.cpp", PRINT + "int x = cudaMaloc();\n")
    outcome = box.cudoctor("run", "--install", "--", "make")
    assert outcome.code == 2
    assert outcome.out.count("g++ -c late.cpp") == 1
    assert "tried the failed call with CUDA 12.4" in outcome.err and "cudoctor install" not in outcome.err
    assert not (box.home / ".local/share/cudoctor/projects").exists()


def test_it_goes_back_from_a_toolkit_that_gets_less_far(box):
    box.write("early.cpp", EARLY + rejecting("< 13000"))
    outcome = box.cudoctor("run", "--", "make")
    assert outcome.code == 2
    assert "CUDA 12.4 got no further than 13.2" in outcome.err
    assert box.cudoctor("run", "--dry-run", "--json", "--", "make").json["plan"]["cuda"] == "13.2"


def test_a_test_of_the_build_that_fails_on_purpose_moves_nothing(box):
    box.write(
        "Makefile", "X := $(shell g++ -fsyntax-only late.cpp 2>/dev/null)\nall:\n\techo >>runs; false\n"
    )
    assert box.cudoctor("run", "--", "make").code == 2
    assert (box.work / "runs").read_text() == "\n"


def test_cmake_is_configured_again_with_its_options_and_run_never_refuses_its_own_folder(box):
    box.write("CMakeLists.txt", CMAKE)
    box.cudoctor("run", "--", "cmake", "-B", "build", "-DMINE=kept").ok()
    box.cudoctor("run", "--", "make", "-C", "build").ok()
    assert box.sh("make -sC build clean all >&2 && build/app").ok().out == "12040 12040"
    assert "cuda-12.4" in run_path(box.work / "build/app")[0]
    assert "MINE" in (box.work / "build/CMakeCache.txt.before-cuda-12.4").read_text()

    box.write("late.cpp", PRINT)
    box.cudoctor("run", "--cuda", "13.2", "--", "cmake", "--build", "build").ok()
    assert box.sh("build/app").out == "13020 13020"

    box.write("late.cpp", PRINT + rejecting(">= 13000"))
    chosen = box.cudoctor("run", "--", "cmake", "--build", "build")
    assert chosen.code == 2 and "trying again" not in chosen.err


def test_cmake_keeps_the_options_that_name_the_toolkit(box):
    insists = 'if(NOT CMAKE_CUDA_COMPILER OR NOT EXISTS "${MY_CUDA}/cuda.h")\nmessage(FATAL_ERROR "say where CUDA is")\nendif()\n'
    box.write("CMakeLists.txt", CMAKE + insists)
    options = [
        "-DMINE=kept",
        "-DCMAKE_CUDA_COMPILER=/usr/local/cuda/bin/nvcc",
        "-DMY_CUDA=/usr/local/cuda/include",
    ]
    box.cudoctor("run", "--", "cmake", "-B", "build", *options).ok()
    box.cudoctor("run", "--", "make", "-C", "build").ok()
    assert box.sh("build/app").out == "12040 12040"


@pytest.mark.parametrize(("option", "release"), [([], "13020"), (["--no-backports"], "12040")])
@pytest.mark.parametrize("nvcc", ["nvcc", "/usr/local/cuda/bin/nvcc"])
def test_a_script_keeps_its_toolkit_for_an_api_that_has_a_backport(box, nvcc, option, release):
    box.write("old.cpp", PRINT + "int early() { cudaThreadSynchronize(); return 0; }\n")
    box.write("build.sh", f"echo >>runs\n{nvcc} old.cpp -o app\n")
    box.cudoctor("run", *option, "--", "sh", "build.sh").ok()
    assert (box.sh("./app").out, (box.work / "runs").read_text()) == (f"0 {release}", "\n")


def test_a_plain_make_after_cmake_gets_the_backport(box):
    write_all(box, {"CMakeLists.txt": CMAKE, "late.cpp": PRINT + "void old() { cudaThreadSynchronize(); }\n"})
    box.cudoctor("run", "--", "cmake", "-B", "build", "-DMINE=kept").ok()
    assert box.sh("make -sC build >&2 && build/app").ok().out == "13020 13020"


def test_a_link_that_lacks_the_stub_of_nvml_names_the_part_that_has_it(box):
    box.write("Makefile", "app:\n\tg++ -shared -fPIC early.cpp -lnvidia-ml\n")
    lend_conda(box)
    assert "--with nvml`, or pass --install" in box.cudoctor("run", "--", "make").err


def test_meson_is_configured_again_with_its_options(box):
    box.write("meson.build", "project('app', 'cpp')\nexecutable('app', 'early.cpp', 'late.cpp')\n")
    box.cudoctor("run", "--", "meson", "setup", "build", "-Dcpp_args=-DMINE").ok()
    box.write("build/notes.txt", "mine")
    box.cudoctor("run", "--", "ninja", "-C", "build").ok()
    assert "-DMINE" in box.sh("ninja -C build clean && ninja -vC build").ok().out
    assert box.sh("build/app").out == "12040 12040"
    assert (box.work / "build/notes.txt").exists()


def test_autoconf_is_configured_again(box):
    box.write(
        "configure.ac", "AC_INIT([app], [1])\nAC_SUBST([CUDA_HOME])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
    )
    box.write("Makefile.in", MAKEFILE.replace("g++ -c", "g++ -I@CUDA_HOME@/include -c"))
    box.cudoctor("run", "--", "sh", "-c", "autoconf && ./configure").ok()
    box.cudoctor("run", "--", "make").ok()
    assert box.sh("make -sB && ./app").ok().out == "12040 12040"


def test_an_nvcc_that_is_called_by_its_path_is_watched_once_it_has_failed(box):
    box.write("Makefile", "a.ptx: a.cu\n\t/usr/local/cuda/bin/nvcc -ptx a.cu\n")
    box.write("a.cu", rejecting(">= 13000"))
    box.cudoctor("run", "--", "make").ok()
    assert "release 12.4" in (box.work / "a.ptx").read_text()


def test_a_build_that_clears_the_environment_gets_the_same(box):
    box.write("Makefile", MAKEFILE.replace("g++", "env -i PATH=/usr/bin $(shell command -v g++)"))
    assert "run path" in box.cudoctor("run", "--", "make", "LIBS=-lcudart").ok().err
    assert box.sh("./app").out == "12040 12040"


def test_scons_gets_the_same_and_keeps_its_own_site_folder(box):
    box.write("site_scons/site_init.py", "NAME = 'app'\n")
    box.write("SConstruct", "Environment().Program(NAME, ['early.cpp', 'late.cpp'], LIBS=['cudart'])\n")
    box.cudoctor("run", "--", "scons").ok()
    assert box.sh("./app").out == "12040 12040"
    assert "cuda-12.4" in run_path(box.work / "app")[0]


def test_an_error_of_cgo_about_a_changed_call_leads_to_an_older_toolkit(box):
    # Go checks such calls itself, and the only compiles that fail are its probes. The stand-in does the same.
    go = (
        "#!/bin/sh\ncase $CGO_CPPFLAGS in *cuda-12.4*) exit 0;; esac\n"
        "echo probe >cgo-gcc-input-1.c; errors=$(gcc -c cgo-gcc-input-1.c 2>&1); rm cgo-gcc-input-1.c\n"
        "echo './m.go:8:55: not enough arguments in call to (_Cfunc_cuCtxCreate)' >&2\nexit 2\n"
    )
    box.put_on_path(box.write("bin/go", go, executable=True).parent)
    assert "calls cuCtxCreate in its old form" in box.cudoctor("run", "--", "go", "build").ok().err


@pytest.mark.parametrize("option", [[], ["-I/usr/local/include"], ["-isystem", "/usr/local/include"]])
def test_another_toolkits_headers_in_usr_local_include_never_leak_in(box, option):
    stray = shutil.copytree(
        classic_toolkit("13.2") / "include", box.dir / "stray", ignore=shutil.ignore_patterns("cccl")
    )
    (stray / "curand.h").write_text("")
    box.write(stray / "nvtx3/nvtx3.hpp")
    box.write("late.cpp", PRINT + rejecting(">= 13000") + "#include <nvtx3/nvtx3.hpp>\n")
    box.show(stray, "/usr/local/include")
    compiler = ["run", "--cuda", "12.4", "--", "g++", *option, "-fsyntax-only"]
    box.cudoctor(*compiler, "late.cpp").ok()
    box.write("random.cpp", "#include <curand.h>\n")
    outcome = box.cudoctor(*compiler, "random.cpp")
    assert outcome.code == 1
    assert "belongs to CUDA 13.2" in outcome.err and "cudoctor install 12.4 --with curand" in outcome.err


def test_this_gpu_only(box):
    box.write("a.cu", "__global__ void one(int* p) { *p = 1; }\n")
    nvcc = ["nvcc", "-fatbin", "a.cu", *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in [75, 80, 86, 90])]
    box.cudoctor("run", "--this-gpu-only", "--gpu", "8.6", "--", *nvcc).ok()
    assert device_code(box.work / "a.fatbin") == {"sm_86"}
    refused = box.cudoctor("run", "--this-gpu-only", "--", *nvcc)
    assert refused.code == 125 and "--gpu" in refused.err


KERNELS = {
    "k.cu": "template <class T> __global__ void fill(T* p) { *p = 7; }\n"
    "template __global__ void fill<float>(float*);\n__global__ void plain(float* p) { *p = 1; }\n",
    "template.cu": "template <class T> __global__ void fill(T* p);\nint main() { fill<float><<<1, 1>>>(0); }\n",
    "plain.cu": "__global__ void plain(float* p);\nint main() { plain<<<1, 1>>>(0); }\n",
    "host.cpp": "int unused;\n",
    "Makefile": "%.o: %.cu\n\tnvcc -O2 -c -Xcompiler -fPIC $<\n"
    "libk.so: k.o\n\tg++ -shared k.o -o $@\n"
    "objects: template.o k.o host.o\n\tg++ $^ -lcudart -o $@\n"
    "library: plain.o libk.so\n\tg++ -fuse-ld=gold plain.o -L. -lk -lcudart -o $@\n"
    "forgotten: plain.o\n\tg++ $^ -lcudart -o $@\n",
}


@pytest.mark.parametrize("command", ["make objects", "make library", "nvcc template.cu k.cu"])
def test_a_kernel_of_another_file_links_as_before_cuda_13(box, command):
    write_all(box, KERNELS)
    built = box.cudoctor("run", "--cuda", "13.2", "--", *command.split()).ok()
    assert "let kernels be launched from other files" in built.err
    assert built.out.count("-o host.o") <= 1
    again = box.cudoctor("run", "--cuda", "13.2", "--", *command.split()).ok()
    assert "trying again" not in again.err and "remake" not in again.err


def test_a_kernel_that_is_in_no_input_starts_no_second_build(box):
    write_all(box, KERNELS)
    failed = box.cudoctor("run", "--", "make", "forgotten")
    assert failed.code == 2
    assert "trying again" not in failed.err
    assert "check that the file that defines the kernel" in " ".join(failed.err.split())
