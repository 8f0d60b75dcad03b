"""Real tools fail, `explain` names the cause, and its fix clears the failure."""

from dataclasses import dataclass

import pytest
from toolkits import classic_toolkit, conda_prefix, conda_toolkit

KERNEL = "__global__ void k(){}\nint main(){k<<<1,1>>>();}\n"
USES_DRIVER = 'extern "C" int cuInit(unsigned);\nint main(){return cuInit(0);}\n'
USES_RUNTIME = 'extern "C" int cudaDeviceSynchronize();\nint main(){return cudaDeviceSynchronize();}\n'
TWO_FILES = {
    "a.cu": "extern __device__ int f();\n__global__ void k(int*p){*p=f();}\nint main(){}\n",
    "b.cu": "__device__ int f(){return 1;}\n",
}


@dataclass
class Failure:
    """`advice` is text that a fix must hold and `corrected` the command after following it. With neither, the first
    fix's own command is pasted before the same build."""

    cause: str
    files: dict
    command: str
    advice: str = ""
    corrected: str = ""
    cuda: str = "12.4"


FAILURES = {
    **{
        f"-lcuda with {linker}": Failure(
            "driver-library-not-linkable", {"a.cpp": USES_DRIVER}, f"g++ -fuse-ld={linker} a.cpp -lcuda"
        )
        for linker in ["bfd", "gold", "lld", "mold"]
    },
    **{
        f"no -lcudart with {linker}": Failure(
            "cuda-library-not-linked",
            {"a.cpp": USES_RUNTIME},
            f"g++ -fuse-ld={linker} a.cpp",
            "add -lcudart",
            f'g++ -fuse-ld={linker} a.cpp -L"$CUDA_HOME/lib64" -lcudart',
        )
        for linker in ["bfd", "gold", "lld", "mold"]
    },
    "libcuda.so.1 needed": Failure(
        "driver-library-not-linkable",
        {"f.cpp": USES_DRIVER.replace("main", "f"), "a.cpp": "int f();\nint main(){return f();}\n"},
        'g++ -shared -fPIC f.cpp -L"$CUDA_HOME/lib64/stubs" -lcuda -o libf.so && g++ a.cpp -L. -lf',
        "-Wl,--allow-shlib-undefined",
        "g++ a.cpp -L. -lf -Wl,--allow-shlib-undefined",
    ),
    "-lcudart": Failure("toolkit-library-not-linkable", {"a.cpp": USES_RUNTIME}, "g++ a.cpp -lcudart"),
    **{
        f"header with {compiler}": Failure(
            "toolkit-header-not-found",
            {"a.cpp": "#include <cuda_runtime.h>\n"},
            f"{compiler} -fdiagnostics-color=always -c a.cpp",
        )
        for compiler in ["g++", "clang++"]
    },
    "header that moved": Failure(
        "toolkit-header-not-found",
        {"a.cpp": "#include <thrust/version.h>\n"},
        'g++ -I"$CUDA_HOME/include" -c a.cpp',
        cuda="13.2",
    ),
    "runtime library": Failure(
        "runtime-library-not-found",
        {"a.cpp": USES_RUNTIME.replace("return ", "")},
        'g++ a.cpp -L"$CUDA_HOME/lib64" -lcudart && ./a.out',
    ),
    "old target": Failure(
        "arch-unsupported-by-toolkit",
        {"a.cu": KERNEL, "Makefile": "a.o:\n\tnvcc -arch=sm_35 -c a.cu\n"},
        "make",
        "cudoctor run -- make",
        "cudoctor run -- make",
    ),
    "new target": Failure(
        "arch-unsupported-by-toolkit",
        {"a.cu": KERNEL},
        "nvcc -arch=sm_120 -c a.cu",
        "--cuda 13.2",
        "cudoctor run --cuda 13.2 -- nvcc -arch=sm_120 -c a.cu",
    ),
    "removed function with a backport": Failure(
        "toolkit-api-mismatch",
        {"a.cu": "int main(){cudaThreadSynchronize();}\n", "Makefile": "a.o:\n\tnvcc -c a.cu\n"},
        "make",
        "let cudoctor supply the cudaThread calls",
        "cudoctor run -- make",
        cuda="13.2",
    ),
    "removed function": Failure(
        "toolkit-api-mismatch",
        {"a.cu": "int main(){cudaSetDoubleForHost(0);}\n", "Makefile": "a.o:\n\tnvcc -c a.cu\n"},
        "make",
        "cudoctor run --cuda 12.4 -- make",
        "cudoctor run --cuda 12.4 -- make",
        cuda="13.2",
    ),
    "own atomicAdd": Failure(
        "toolkit-api-mismatch",
        {"a.cu": "__device__ double atomicAdd(double* p, double v){return *p+=v;}\n" + KERNEL},
        "nvcc -arch=sm_80 -c a.cu",
        "__CUDA_ARCH__ < 600",
        "sed -i -e '1i #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600' -e '1a #endif' a.cu && nvcc -arch=sm_80 -c a.cu",
    ),
    "no nvcc": Failure(
        "toolkit-not-found",
        {"a.cu": KERNEL, "Makefile": "a.o:\n\t/usr/local/cuda/bin/nvcc -c a.cu\n"},
        "make",
        "cudoctor run -- make",
        "cudoctor run -- make",
    ),
    "a host compiler that the Makefile names": Failure(
        "host-compiler-missing",
        {"a.cu": KERNEL, "Makefile": "a.o:\n\tnvcc -ccbin gcc-6 -c a.cu\n"},
        "make",
        "cudoctor run -- make",
        "cudoctor run -- make",
    ),
    "an exact release": Failure(
        "toolkit-api-mismatch",
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(a CXX)\nfind_package(CUDA 12.4 EXACT REQUIRED)\n"
        },
        "cmake -B b",
        "cudoctor run --cuda 12.4 -- cmake -S . -B build-cuda",
        "cudoctor run --cuda 12.4 -- cmake -S . -B build-cuda",
        cuda="13.2",
    ),
    "no host compiler": Failure(
        "host-compiler-missing",
        {"a.cu": KERNEL},
        "nvcc -ccbin /opt/none/g++ -c a.cu",
        "/usr/bin/g++",
        "nvcc -ccbin /usr/bin/g++ -c a.cu",
    ),
    "low target": Failure(
        "arch-too-low-for-feature",
        {"a.cu": "__global__ void k(double*p){atomicAdd(p,1.0);}\n"},
        "nvcc -c a.cu",
        "-arch=sm_60",
        "nvcc -arch=sm_60 -c a.cu",
    ),
    "no -rdc": Failure(
        "relocatable-device-code-off", TWO_FILES, "nvcc a.cu b.cu", "-rdc=true", "nvcc -rdc=true a.cu b.cu"
    ),
    "no device link": Failure(
        "device-link-missing",
        TWO_FILES,
        'nvcc -dc a.cu b.cu && g++ a.o b.o -L"$CUDA_HOME/lib64" -lcudart',
        "nvcc -dlink",
        'nvcc -dlink a.o b.o -o link.o && g++ a.o b.o link.o -L"$CUDA_HOME/lib64" -lcudart',
    ),
    "kernel in a .cpp": Failure(
        "cuda-source-compiled-as-cxx", {"a.cpp": KERNEL}, "nvcc -c a.cpp", "-x cu", "nvcc -x cu -c a.cpp"
    ),
    "old standard": Failure(
        "cxx-standard-too-old",
        {"a.cu": "#include <optional>\nstd::optional<int> x;\n"},
        "nvcc -std=c++14 -c a.cu",
        "-std=c++17",
        "nvcc -std=c++17 -c a.cu",
    ),
    "no -fPIC": Failure(
        "missing-fpic",
        {"a.cu": "int x;\nint f(){return x;}\n"},
        "nvcc -c a.cu && g++ -shared a.o",
        "-Xcompiler -fPIC",
        "nvcc -Xcompiler -fPIC -c a.cu && g++ -shared a.o",
    ),
    "string ABI": Failure(
        "cxx-abi-mismatch",
        {
            "f.cpp": "#include <string>\nnamespace c10{void f(std::string){}}\n",
            "a.cpp": '#include <string>\nnamespace c10{void f(std::string);}\nint main(){c10::f("");}\n',
        },
        "g++ -D_GLIBCXX_USE_CXX11_ABI=0 -c f.cpp && g++ a.cpp f.o",
        "_GLIBCXX_USE_CXX11_ABI",
        "g++ -D_GLIBCXX_USE_CXX11_ABI=0 a.cpp f.o",
    ),
    "objects from other switches": Failure(
        "stale-build",
        {
            "f.c": "#ifdef CUDNN\nint cudnn_zero;\n#endif\n",
            "a.c": "extern int cudnn_zero;\nint main(){return cudnn_zero;}\n",
            "Makefile": "a: a.o f.o\nclean:\n\trm *.o\n",
        },
        "make f.o && make CFLAGS=-DCUDNN",
        "make clean",
        "make clean && make CFLAGS=-DCUDNN",
    ),
    "a system library": Failure(
        "not-cuda",
        {"a.cu": KERNEL},
        "nvcc a.cu -lno_such",
        "libno_such",
        "nvcc a.cu",
    ),
}


def use_toolkit(box, version):
    root = classic_toolkit(version)
    box.put_on_path(root / "bin")
    box.env |= {"CUDA_HOME": root, "CUDOCTOR_PATH": f"{classic_toolkit('12.4')}:{classic_toolkit('13.2')}"}


def diagnose(box, command):
    failed = box.sh(f"({command}) 2>&1")
    assert failed.code != 0, failed.out
    outcome = box.cudoctor("explain", "--json", input=failed.out)
    assert outcome.code == 1, failed.out
    return outcome.findings("error")[0]


@pytest.mark.parametrize("name", FAILURES)
def test_the_fix_clears_it(box, name):
    failure = FAILURES[name]
    use_toolkit(box, failure.cuda)
    for file, content in failure.files.items():
        box.write(file, content)
    finding = diagnose(box, failure.command)
    assert finding["id"] == failure.cause, finding
    if failure.corrected:
        assert any(failure.advice in fix["text"] + fix.get("command", "") for fix in finding["fixes"]), (
            finding
        )
        box.sh(failure.corrected).ok()
    else:
        assert finding["confidence"] == "confirmed", finding
        box.sh(f"{finding['fixes'][0]['command']}\n{failure.command}").ok()


def test_another_releases_headers(box):
    use_toolkit(box, "12.4")
    box.write("a.cu", "#include <cuda/std/cstddef>\n" + KERNEL)
    include = classic_toolkit("13.2") / "include"
    assert diagnose(box, f"nvcc -I{include} -I{include}/cccl -c a.cu")["id"] == "mixed-toolkits"


def test_a_header_that_the_toolkit_lacks_names_its_part(box):
    use_toolkit(box, "12.4")
    box.write("a.cu", "#include <nvml.h>\n")
    assert "--with nvml" in diagnose(box, "nvcc -c a.cu")["fixes"][0]["command"]


def test_a_gcc_that_is_too_new(box):
    use_toolkit(box, "12.4")
    box.write("a.cu", KERNEL)
    gcc = next((conda_prefix("gxx-14", "gxx=14") / "bin").glob("g++")).parent
    box.put_on_path(gcc)
    finding = diagnose(box, "nvcc -c a.cu")
    assert (finding["id"], finding["confidence"]) == ("host-compiler-unsupported", "confirmed")
    box.run(
        "bash", "-ec", f'eval "$(cudoctor init bash)"\n{finding["fixes"][0]["command"]}\nnvcc -c a.cu'
    ).ok()


def test_cmake_without_nvcc_on_path(box):
    box.env["CUDOCTOR_PATH"] = conda_toolkit("12.4")
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(a CUDA)\n")
    finding = diagnose(box, "cmake -S . -B build")
    assert (finding["id"], finding["confidence"]) == ("toolkit-not-found", "confirmed")
    box.sh(finding["fixes"][0]["command"]).ok()


def test_a_real_stub_at_run_time(box):
    use_toolkit(box, "12.4")
    box.write(
        "a.cu",
        "#include <cstdio>\nint main(){int n;auto e=cudaGetDeviceCount(&n);puts(cudaGetErrorString(e));return e;}\n",
    )
    box.env["LD_LIBRARY_PATH"] = box.link(
        "stub/libcuda.so.1", classic_toolkit("12.4") / "lib64/stubs/libcuda.so"
    ).parent
    finding = diagnose(box, "nvcc a.cu && ./a.out")
    assert (finding["id"], finding["confidence"]) == ("stub-driver-loaded", "confirmed")
    assert "stub" not in box.sh(f"{finding['fixes'][0]['command']}; ./a.out").out


def test_a_kernel_that_cuda_13_keeps_private(box):
    use_toolkit(box, "13.2")
    box.write("a.cu", "template <int> __global__ void k();\nint main(){k<1><<<1,1>>>();}\n")
    box.write("b.cu", "template <int> __global__ void k(){}\ntemplate __global__ void k<1>();\n")
    finding = diagnose(box, "nvcc a.cu b.cu")
    assert finding["id"] == "toolkit-api-mismatch"
    box.sh(f"{finding['fixes'][1]['command']}; nvcc a.cu b.cu").ok()
