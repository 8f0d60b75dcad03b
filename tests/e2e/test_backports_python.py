"""The backports of torch and of NVIDIA's libraries, against the headers in a real torch environment."""

import pytest
from backport_checks import CHECKS, backports_used, build_torch_check, run_torch_check
from lab import install
from wheels import RealEnvironment


@pytest.fixture(autouse=True)
def torch_and_its_toolkit(box, session_folder):
    install(box, "12.4")
    RealEnvironment(box, session_folder, "torch==2.6.0 numpy")
    for library in ["cublas", "cudnn", "cusolver", "cusparse"]:
        for header in box.env["SITE"].glob(f"nvidia/{library}/include/*.h"):
            box.link(f"include/{header.name}", header)
    box.copy("backports/checks")


@pytest.mark.parametrize("name", ["both_cublas_apis", "cublas", "cudnn", "cusparse"])
def test_a_self_check_compiles(box, name):
    assert backports_used(box.cudoctor("run", "--", "nvcc", "-Iinclude", "-ptx", CHECKS[name].name).ok()) == {
        name
    }


@pytest.mark.parametrize("name", ["cudnn", "cusparse"])
def test_the_old_calls_are_supplied_to_c(box, name):
    function = {"cudnn": "cudnnGetConvolutionForwardAlgorithm", "cusparse": "cusparseScsrmv"}[name]
    box.write("a.c", f"#include <{name}.h>\nvoid (*old)(void) = (void (*)(void)){function};\n")
    built = box.cudoctor("run", "--", "gcc", "-Iinclude", "-std=c99", "-Wall", "-Werror", "-c", "a.c").ok()
    assert backports_used(built) == {name}


def test_an_extension_for_pytorch_1_builds_and_its_cpu_calls_are_right(box):
    assert backports_used(build_torch_check(box, "-Iinclude").ok()) == {"th"}
    run_torch_check(box, with_gpu=False).ok()


def test_the_checks_that_torch_renamed_still_stop_the_program(box):
    box.write(
        "a.cpp",
        "#include <c10/util/Logging.h>\n"
        'int main(int count, char**) { DCHECK_GT(count, 0); CHECK_EQ(count, 1) << "too many words"; }\n',
    )
    torch = box.env["SITE"] / "torch"
    options = [
        f"-I{torch}/include",
        f"-L{torch}/lib",
        f"-Wl,-rpath,{torch}/lib",
        "-D_GLIBCXX_USE_CXX11_ABI=0",
    ]
    built = box.cudoctor("run", "--", "g++", "a.cpp", *options, "-lc10").ok()
    assert backports_used(built) == {"torch_checks"}
    box.run("./a.out").ok()
    stopped = box.run("./a.out", "word")
    assert stopped.code != 0 and "too many words" in stopped.err
