"""The cures for a failed compilation, each against the real compiler."""

import csv

import pytest
from box import REPOSITORY
from cure_lab import assert_cured, assert_left_alone, cure_lines, prepare, run_script
from lab import device_code, gcc_14
from toolkits import conda_prefix

FORGETFUL = """\
#include <iosfwd>
uint32_t a;
std::uint8_t b;
float largest = FLT_MAX;
int most = std::numeric_limits<int>::max();
std::array<int, 2> pair;
void f() { std::stringstream text; }
"""


def table(name):
    lines = (REPOSITORY / "data/cures" / name).read_text().splitlines()
    return list(csv.DictReader([line for line in lines if not line.startswith("#")], delimiter="\t"))


@pytest.mark.parametrize("command", ["g++ -c a.cpp", "clang++ -c a.cpp", "nvcc -ptx -x cu a.cpp"])
def test_standard_headers(box, command):
    prepare(box, {"a.cpp": FORGETFUL})
    assert_cured(box, command, "<float.h>", "<array>", "<sstream>")


def test_thrust_s_headers(box):
    prepare(box, {"a.cu": "#include <thrust/version.h>\nthrust::counting_iterator<int> first(0);\n"})
    assert_cured(box, "nvcc -ptx a.cu", "<thrust/iterator/counting_iterator.h>")


def test_a_forced_header_sees_the_source_s_feature_macros(box):
    source = '#include "config.h"\n#include <sched.h>\nuint8_t b;\nint (*f)(void) = sched_getcpu;\n'
    prepare(box, {"a.c": source, "config.h": "#define _GNU_SOURCE 1\n"})
    assert "warning" not in assert_cured(box, "gcc -c a.c", "<stdint.h>").err


def test_every_name_of_the_table_is_in_its_header(box):
    # Each header is checked as it is added, so the earlier ones cannot be the cause of a failure.
    source = "#include <cuda_runtime.h>\n"
    for number, row in enumerate(table("headers.tsv")):
        source += f"#include <{row['header']}>\n"
        for name in row["names"].split():
            is_namespace = name in ["chrono", "placeholders", "this_thread"]
            use = f"using {'namespace ' * is_namespace}{row['scope'].strip('-')}::{name};"
            source += f"#ifndef {name}\nnamespace n{number} {{ {use} }}\n#endif\n"
    prepare(box, {"a.cu": source})
    box.sh("g++ -fsyntax-only -I/usr/local/cuda/include -I/usr/local/cuda/include/cccl -xc++ a.cu").ok()


@pytest.mark.parametrize("header", ["sys/sysctl.h", "xlocale.h", "stropts.h"])
def test_headers_that_glibc_removed(box, header):
    prepare(box, {"a.c": f"#include <{header}>\n"})
    assert_cured(box, "gcc -c a.c", f"supplied <{header}>")


def test_glibc_s_new_maths_functions(box):
    # This machine's glibc may be older than 2.41, so a header adds the declaration in glibc's own way.
    newer = "#include_next <bits/mathcalls.h>\n#if !__GLIBC_PREREQ(2, 41)\n__MATHCALL (cospi,, (_Mdouble_ __x));\n#endif\n"
    source = "__global__ void k(double* p) { *p = cospi(*p); }\nint main() { return cospi(1.0) != -1; }\n"
    prepare(box, {"a.cu": source, "glibc/bits/mathcalls.h": newer}, "12.4")
    assert_cured(box, "nvcc -isystem glibc a.cu && ./a.out", "hid glibc's new cospi")


OLD_C = "static x = 1;\nint f(a) { char* p = 3; int* q = p; g(); return; }\n"


def test_old_c_on_gcc_14(box):
    prepare(box, {"a.c": OLD_C})
    box.put_on_path(gcc_14())
    assert "warning: implicit declaration" in assert_cured(box, "gcc -c a.c", "-Wno-error=implicit-int").err
    assert_left_alone(box, "gcc -Werror -c a.c", "implicit declaration")


def test_old_c_on_gcc_15(box):
    prepare(box, {"a.c": "typedef int bool;\nint f();\nint g(void) { return f(1); }\n"})
    box.put_on_path(conda_prefix("gcc-15", "gcc=15") / "bin")
    assert_cured(box, "gcc -c a.c", "-std=gnu17")


OVER_ALIGNED = """\
#pragma pack(push, 1)
__attribute__((aligned(64))) typedef struct tag { char bytes[182]; } state;
#pragma pack(pop)
"""
ONE_STATE_EACH = """\
#include "state.h"
static state kept[1]; /* a comment */
static int is_aligned(state* each) { return (unsigned long)each % 64 == 0 && sizeof *each == 182; }
int main(void) {
\tstate first[ 1 ], second[1];
\treturn !(is_aligned(kept) && is_aligned(first) && is_aligned(second) && __LINE__ == 6);
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "g++", "nvcc"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_one_element_arrays_of_an_over_aligned_type(box, compiler, line_end):
    prepare(box, {"src/state.h": OVER_ALIGNED, "src/a.c": ONE_STATE_EACH.replace("\n", line_end)})
    assert_cured(box, f"{compiler} src/a.c && ./a.out", "aligned one-element arrays")


def test_the_copy_of_a_cured_source_follows_an_edit(box):
    prepare(box, {"state.h": OVER_ALIGNED, "a.c": ONE_STATE_EACH})
    assert_cured(box, "gcc a.c && ./a.out", "aligned one-element arrays")
    box.write("a.c", ONE_STATE_EACH.replace("return !", "return 7 * "))
    assert run_script(box, "gcc a.c && ./a.out").code == 7


def test_a_longer_array_of_an_over_aligned_type_stays_an_error(box):
    prepare(box, {"a.c": OVER_ALIGNED + "state one[1];\nstate two[2];\n"})
    assert_left_alone(box, "gcc -c a.c", "not a multiple of its alignment")


@pytest.mark.parametrize(
    ("source", "option"),
    [
        ("call s(1)\ncall s(1.0)", "-fallow-argument-mismatch"),
        ("integer :: i = z'ff'", "-fallow-invalid-boz"),
    ],
)
def test_old_fortran(box, source, option):
    prepare(box, {"p.f90": f"program p\n{source}\nend\n"})
    assert_cured(box, "gfortran -c p.f90", option)


MISLEADING = "int f(int a) {\n  if (a)\n    a++;\n    a++;\n  return a;\n}\n"


@pytest.mark.parametrize(
    "command", ["g++ -Wall -Werror", "clang++ -Wall -Werror", "nvcc -Xcompiler -Wall,-Werror"]
)
def test_werror_on_a_new_warning(box, command):
    prepare(box, {"a.cpp": MISLEADING})
    assert "warning" in assert_cured(box, f"{command} -c a.cpp", "-Wno-error=misleading-indentation").err


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("g++ -Werror -I/usr/local/cuda/include -c -xc++", "double4 v;"),
        ("nvcc -Werror all-warnings -c", "double4 v;"),
        ("nvcc -Werror all-warnings -ptx", "__global__ void k(double* p) { double4 v{}; *p = v.x; }"),
    ],
)
def test_werror_on_what_the_toolkit_has_deprecated(box, command, source):
    prepare(box, {"a.cu": f"#include <vector_types.h>\n{source}\n"})
    assert_cured(box, f"{command} a.cu", "deprecated-declarations")


@pytest.mark.parametrize(
    ("options", "source"),
    [
        ("-Wall -Werror", "void f() { int unused; }"),
        ("-Werror", "[[deprecated]] void old(); void f() { old(); }"),
        ("-Werror=misleading-indentation", MISLEADING),
        ("-std=c++17", "void f() throw(int);"),
        ("-std=c++11", "#error this project requires C++17"),
        ("", "int* p = 1;"),
    ],
)
def test_the_project_s_own_faults_stay(box, options, source):
    prepare(box, {"a.cpp": source + "\n"})
    assert cure_lines(assert_left_alone(box, f"g++ {options} -c a.cpp", "error")) == []


@pytest.mark.parametrize(
    "command",
    [
        "nvcc -std=c++11 -ptx",
        "nvcc --std c++14 -Xcompiler -O2,-std=c++14 -ptx",
        "clang++ -std=gnu++14 -I/usr/local/cuda/include/cccl -fsyntax-only -xc++",
    ],
)
def test_a_standard_too_old_for_thrust(box, command):
    prepare(box, {"a.cu": "#include <thrust/version.h>\n"})
    assert_cured(box, f"{command} a.cu", "compiled as C++17")


def test_a_standard_too_old_for_torch(box):
    check = "#if __cplusplus < 201703L\n#error C++17 or later compatible compiler is required to use PyTorch.\n#endif\n"
    prepare(box, {"a.cpp": "#include <torch/all.h>\n", "site-packages/torch/include/torch/all.h": check})
    assert_cured(box, "g++ -std=c++14 -Isite-packages/torch/include -c a.cpp", "compiled as C++17")


@pytest.mark.parametrize(
    ("command", "source", "option"),
    [
        ("g++ -c", "#include <cstddef>\nusing namespace std;\ntypedef char byte;\nbyte b;", "-std=gnu++14"),
        ("nvcc -ptx -x cu", "void f() throw(int);", "-std=c++14"),
        ("g++ -c", "char bytes[] = {0x1ff};", "-Wno-narrowing"),
        ("g++ -c", "struct S { static const double x = 1.0; };", "-std=gnu++98"),
        ("g++ -c", "char* f() { return false; }", "-std=gnu++98"),
    ],
)
def test_code_for_an_older_default_standard(box, command, source, option):
    prepare(box, {"a.cpp": source + "\n"})
    assert_cured(box, f"{command} a.cpp", option)


def test_sm_90a_without_generic_ptx(box):
    prepare(box, {"k.cu": '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }\n'})
    assert_cured(box, "nvcc -arch=sm_90a -c k.cu", "sm_90a alone", options=["--gpu", "9.0"])
    assert device_code(box.work / "k.o") == {"sm_90a", "compute_90a"}


TEXTURE_OBJECT = """\
__global__ void k(float* p, cudaTextureObject_t texture) { *p = tex1Dfetch<float>(texture, 0); }
int main() { k<<<1, 1>>>(nullptr, 0); }
"""


@pytest.mark.parametrize(
    ("cuda", "target", "code"),
    [
        ("13.2", "--cuda-gpu-arch=sm_70", {"sm_90", "compute_70"}),
        ("13.2", "--cuda-gpu-arch=sm_90", {"sm_86", "compute_86", "sm_90"}),
        ("12.4", "--cuda-gpu-arch=sm_70", {"sm_70", "compute_70", "sm_90"}),
    ],
)
def test_clang_as_the_cuda_compiler(box, cuda, target, code):
    prepare(box, {"k.cu": TEXTURE_OBJECT}, cuda)
    script = f"clang++ k.cu -o k {target} -L/usr/local/cuda/lib64 -lcudart_static -ldl -lrt -pthread"
    assert_cured(box, script, "fitted clang", options=["--gpu", "9.0"])
    assert device_code(box.work / "k") == code


def test_cmake_4_with_an_old_minimum(box):
    prepare(box, {"CMakeLists.txt": "cmake_minimum_required(VERSION 2.8)\nproject(old NONE)\n"})
    assert cure_lines(run_script(box, "cmake -B build-3").ok()) == []
    box.put_on_path(conda_prefix("cmake-4", "cmake=4") / "bin")
    assert_cured(box, "cmake -B build", "CMAKE_POLICY_VERSION_MINIMUM=3.5")
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 2.8...3.20)\nproject(new NONE)\n")
    assert cure_lines(run_script(box, "cmake -B build-new").ok()) == []
