"""The cures for a failed link, each against the real linkers, and those for OpenCV."""

from pathlib import Path

import pytest
from box import REPOSITORY
from cure_lab import assert_cured, assert_left_alone, prepare, run_script

LINKERS = ["bfd", "gold", "lld", "mold"]
SHARED_VARIABLES = {
    "shared.h": "int counter;\nchar table[4096];\nint limit;\n",
    "main.c": '#include "shared.h"\nvoid step(void);\nint main() { step(); return counter + table[9] + limit != 9; }\n',
    "step.c": '#include "shared.h"\nint limit = 7;\nvoid step(void) { counter++; table[9]++; }\n',
}


@pytest.mark.parametrize("linker", LINKERS)
def test_tentative_definitions_in_objects_that_are_already_built(box, linker):
    prepare(box, SHARED_VARIABLES)
    box.sh("gcc -g -O2 -c main.c step.c && ar rcs libstep.a step.o").ok()
    before = (box.work / "main.o").read_bytes()
    assert_cured(box, f"gcc -fuse-ld={linker} main.o -L. -lstep && ./a.out", "-fcommon")
    assert (box.work / "main.o").read_bytes() == before


def test_a_link_follows_a_change_to_its_objects(box):
    prepare(box, SHARED_VARIABLES)
    script = "gcc -c main.c step.c && ar rcs libstep.a step.o && gcc main.o -L. -lstep"
    assert_cured(box, script, "-fcommon")
    box.write("step.c", SHARED_VARIABLES["step.c"].replace("7", "8"))
    run_script(box, script).ok()
    assert box.run("./a.out").code == 1


def test_tentative_definitions_in_one_call(box):
    prepare(box, SHARED_VARIABLES)
    assert_cured(box, "gcc main.c step.c && ./a.out", "-fcommon")


@pytest.mark.parametrize(
    ("compiler", "twice"),
    [("gcc", "int x = 1;"), ("gcc", "int x = 0;"), ("gcc", "void x() {}"), ("g++", "int x;")],
)
def test_a_real_double_definition_stays_an_error(box, compiler, twice):
    one, other = ("a.c", "b.c") if compiler == "gcc" else ("a.cpp", "b.cpp")
    prepare(box, {one: twice + "\nint main() {}\n", other: twice + "\n"})
    assert_left_alone(box, f"{compiler} -c {one} {other} && {compiler} a.o b.o", "multiple definition")


@pytest.mark.parametrize("library", ["-lcudart", "-lcudart_static", "/usr/local/cuda/lib64/libcudart.so"])
def test_a_cuda_library_before_its_objects(box, library):
    prepare(
        box,
        {"a.c": "int cudaRuntimeGetVersion(int*), v;\nint main() { return cudaRuntimeGetVersion(&v); }\n"},
    )
    script = f"gcc -Wl,--as-needed -L/usr/local/cuda/lib64 {library} a.c && ./a.out"
    assert_cured(box, script, "after the objects")


def test_the_project_s_static_library_before_its_objects_stays_an_error(box):
    prepare(box, {"a.c": "int f();\nint main() { return f(); }\n", "f.c": "int f() { return 0; }\n"})
    assert_left_alone(box, "gcc -c f.c && ar rcs libf.a f.o && gcc -L. -lf a.c", "undefined reference")


@pytest.mark.parametrize("linker", LINKERS)
def test_the_maths_library_and_default_pie(box, linker):
    prepare(
        box, {"a.c": 'double cos(double), x;\nint puts();\nint main() { puts("ran"); return cos(x) != 1; }\n'}
    )
    script = f"gcc -fno-pie -c a.c && gcc -fuse-ld={linker} a.o && ./a.out"
    assert assert_cured(box, script, "linked -lm", "-no-pie").out == "ran\n"


def test_a_shared_library_of_objects_without_fpic_stays_an_error(box):
    prepare(box, {"a.c": "int x;\nint* f() { return &x; }\n"})
    assert_left_alone(box, "gcc -fno-pie -c a.c && gcc -shared a.o", "recompile with -fPIC")


def test_the_library_of_a_library(box):
    sources = {
        "a.c": "int f(), g();\nint main() { return f() + g(); }\n",
        "f.c": "int g();\nint f() { return g(); }\n",
    }
    prepare(box, sources | {"g.c": "int g() { return 0; }\n"})
    box.sh(
        "gcc -shared -fPIC g.c -o libg.so && gcc -shared -fPIC f.c -L. -lg -Wl,-rpath,$PWD -o libf.so"
    ).ok()
    assert_cured(box, "gcc a.c -L. -lf -Wl,-rpath,$PWD && ./a.out", "libg.so")


def test_nvcc_s_objects_in_a_link_by_gcc(box):
    prepare(box, {"k.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"})
    box.sh("nvcc -c k.cu").ok()
    assert_cured(box, "gcc k.o -L/usr/local/cuda/lib64 -lcudart", "linked -lstdc++")


OLD_OPENCV = """\
#include <opencv/cv.h>
#include <opencv2/imgcodecs.hpp>
int main() {
  cv::Mat grey;
  cv::cvtColor(cv::Mat(2, 2, CV_8UC3, cv::Scalar(9, 9, 9)), grey, CV_BGR2GRAY);
  cv::imwrite("grey.png", grey);
  return cv::imread("grey.png", CV_LOAD_IMAGE_COLOR).channels() != 3;
}
"""


@pytest.fixture
def opencv(box):
    """OpenCV 4's prefix, which is not /usr if scripts/setup had no root."""
    prefixes = [Path("/usr"), REPOSITORY / "build-tools/debian/usr", REPOSITORY / "build-tools/conda"]
    prefix = next(each for each in prefixes if (each / "include/opencv4").is_dir())
    if prefix != Path("/usr"):
        folder = next(prefix.glob("lib/**/libopencv_core.so")).parent
        box.env |= {"CPATH": prefix / "include", "LIBRARY_PATH": folder, "LD_LIBRARY_PATH": folder}
    return prefix


@pytest.mark.usefixtures("opencv")
def test_code_for_opencv_2(box):
    prepare(box, {"a.cpp": OLD_OPENCV})
    script = "g++ -c a.cpp && g++ a.o -lopencv_core -lopencv_legacy -lopencv_imgproc && ./a.out"
    assert_cured(box, script, "OpenCV 4")


def test_the_old_name_of_opencv_s_pkg_config_file(box, opencv):
    # Debian has the real file in a package that brings all of OpenCV's modules.
    package = (
        f"Name: OpenCV\nDescription:\nVersion: 4\nLibs: -lopencv_core\nCflags: -I{opencv}/include/opencv4\n"
    )
    prepare(box, {"pc/opencv4.pc": package})
    box.env["PKG_CONFIG_PATH"] = box.work / "pc"
    cured = assert_cured(box, "pkg-config --cflags --libs opencv", "OpenCV 4")
    assert cured.out == box.sh("pkg-config --cflags --libs opencv4").out
    assert run_script(box, "pkg-config --exists opencv").code == 1


OLD_PROTOBUF = """\
#include <google/protobuf/io/coded_stream.h>
int main() {
  const unsigned char bytes[100] = {};
  google::protobuf::io::CodedInputStream input(bytes, sizeof bytes);
  input.SetTotalBytesLimit(ARGUMENTS);
  return input.BytesUntilTotalBytesLimit() != 40;
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_protobuf_s_limit_with_a_warning_threshold(box, compiler):
    prepare(box, {"a.cpp": OLD_PROTOBUF.replace("ARGUMENTS", "40, 20")})
    assert_cured(box, f"{compiler} a.cpp -lprotobuf && ./a.out", "SetTotalBytesLimit")
    box.write("a.cpp", OLD_PROTOBUF.replace("ARGUMENTS", ""))
    assert_left_alone(box, f"{compiler} -c a.cpp", "error:")
