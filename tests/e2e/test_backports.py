"""`run` supplies removed APIs to the calls that fail without them. test_gpu_backports.py checks the results."""

import pytest
from backport_checks import CHECKS, PROGRAMS, backports_used, build_command, families
from lab import device_code, install, write_all

# The toolkit of these tests has the core alone. test_backports_python.py has cuBLAS, cuDNN and cuSPARSE.
NEEDING_LIBRARIES = {"both_cublas_apis", "cublas", "cudnn", "cusparse", "nvtx"}
SLOW_TO_BUILD = {"cub", "cub_iterators", "pinned_allocator", "thrust", "thrust_random"}
INCLUDE = "-I/usr/local/cuda/include"
CUDART = "-L/usr/local/cuda/lib64 -lcudart"
SHOW = "#include <cuda_runtime.h>\nint clock_of(struct cudaDeviceProp* p) { return p->clockRate; }\n"


@pytest.fixture(autouse=True)
def cuda_13(box):
    install(box, "13.2")


def run(box, script, *options):
    return box.cudoctor("run", *options, "--", "sh", "-c", script)


def test_every_family_has_a_self_check():
    checked_with_another = {"old_libraries", "th", "thc_math", "torch_checks"}
    assert set(families()) - checked_with_another == set(CHECKS)


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name not in NEEDING_LIBRARIES])
def test_a_self_check_builds(box, name):
    box.copy("backports/checks")
    command = ["nvcc", "-ptx", CHECKS[name].name] if name in SLOW_TO_BUILD else build_command(name)
    built = box.cudoctor("run", "--", *command).ok()
    assert backports_used(built) - {"old_libraries"} == {name}
    assert "error:" not in built.text


def test_no_backports_shows_the_original_error(box):
    box.write("a.cpp", SHOW)
    failed = run(box, f"g++ {INCLUDE} -c a.cpp", "--no-backports", "--cuda", "13.2")
    assert failed.code == 1
    assert "no member named" in failed.text
    assert not backports_used(failed)


def test_one_line_names_the_backports_of_the_whole_build(box):
    box.write("a.cpp", "#include <cuda_runtime.h>\nint a() { return cudaThreadExit(); }\n")
    box.write("b.cpp", "#include <helper_cuda.h>\nvoid b() { checkCudaErrors(cudaThreadSynchronize()); }\n")
    built = run(box, f"g++ {INCLUDE} -c a.cpp && g++ {INCLUDE} -c b.cpp").ok()
    assert built.err.count("used backports") == 1
    assert backports_used(built) == {"thread_calls", "samples"}


def test_errors_and_warnings_point_at_the_projects_own_lines(box):
    old = "#include <cuda_runtime.h>\nint a() { return cudaThreadExit(); }\n"
    box.write("warns.cpp", old + "void b() { int unused; }\n")
    assert "warns.cpp:3:" in run(box, f"g++ -Wall -Wextra -pedantic {INCLUDE} -c warns.cpp").ok().err
    box.write("broken.cpp", old + "int b() { return mistake; }\n")
    failed = run(box, f"g++ {INCLUDE} -c broken.cpp", "--cuda", "13.2")
    assert failed.code == 1
    assert "broken.cpp:3:" in failed.text
    assert "/cures/" not in failed.text


def test_a_backport_comes_after_the_sources_own_defines(box):
    box.write(
        "a.c",
        "#define _GNU_SOURCE\n#include <sched.h>\n#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n"
        + SHOW
        + "int get(struct cudaDeviceProp* p) { return cudaGetDeviceProperties(p, sched_getcpu()); }\n"
        + "int fetch(void* p) { return cudaMemPrefetchAsync(p, 1, 0, 0); }\n",
    )
    run(box, f"gcc -std=c99 -Wall -Werror {INCLUDE} -c a.c").ok()
    assert "cudaMemPrefetchAsync_ptsz" in box.run("nm", "a.o").ok().out


def test_objects_with_and_without_a_backport_agree_on_the_structs(box):
    layout = (
        "#include <cuda_runtime.h>\n#include <cstddef>\n"
        "size_t NAME(const cudaDeviceProp&, const cudaPointerAttributes&) {\n"
        "  return sizeof(cudaDeviceProp) << 48 | offsetof(cudaDeviceProp, hostNumaId) << 32 |\n"
        "         sizeof(cudaPointerAttributes) << 16 | offsetof(cudaPointerAttributes, hostPointer);\n"
        "}\n"
    )
    old = (
        "size_t plain(const cudaDeviceProp&, const cudaPointerAttributes&);\n"
        "int main(int count, char**) {\n"
        "  cudaDeviceProp gpu = {};\n"
        "  cudaPointerAttributes place = {};\n"
        "  if (count > 1) return cudaGetDeviceProperties(&gpu, 0) + cudaPointerGetAttributes(&place, 0);\n"
        "  return gpu.clockRate + place.isManaged + (plain(gpu, place) != backported(gpu, place));\n"
        "}\n"
    )
    box.write("plain.cpp", layout.replace("NAME", "plain"))
    box.write("old.cpp", layout.replace("NAME", "backported") + old)
    assert backports_used(run(box, f"g++ {INCLUDE} -c old.cpp").ok()) == {
        "device_properties",
        "pointer_attributes",
    }
    box.sh(f"g++ {INCLUDE} plain.cpp old.o {CUDART} && LD_LIBRARY_PATH=/usr/local/cuda/lib64 ./a.out").ok()


@pytest.mark.parametrize("link", ["gcc", "g++ -shared -Wl,--gc-sections", "nvcc"])
def test_a_struct_that_another_file_fills_gets_its_fields_at_the_link(box, link):
    main = "#include <cuda_runtime.h>\nint main() { struct cudaDeviceProp p; return cudaGetDeviceProperties(&p, 0); }\n"
    write_all(box, {"show.c": SHOW, "main.c": main})
    run(box, f"gcc -fPIC {INCLUDE} -c main.c && gcc -fPIC {INCLUDE} -c show.c").ok()
    assert box.sh(f"{link} main.o show.o {CUDART}").code != 0
    run(box, f"{link} main.o show.o {CUDART}").ok()
    assert "__wrap_cudaGetDeviceProperties" in box.run("objdump", "--disassemble=main", "a.out").ok().out


def test_pointer_attributes_that_another_file_fills_are_refused(box):
    box.write("a.cpp", "#include <cuda_runtime.h>\nint a(cudaPointerAttributes p) { return p.isManaged; }\n")
    assert run(box, f"g++ {INCLUDE} -c a.cpp", "--cuda", "13.2").code == 1


def test_a_call_that_c_did_not_declare_is_supplied_at_the_link(box):
    box.write(
        "a.c", "int cudaThreadSynchronize(void);\nint main() { return cudaThreadSynchronize() == 0; }\n"
    )
    box.write("b.c", "int b;\n")
    assert backports_used(run(box, f"gcc -c a.c && gcc b.c a.o {CUDART}").ok()) == {"thread_calls"}
    assert "cudaDeviceSynchronize" in box.run("nm", "a.out").ok().out


@pytest.mark.parametrize("link", ["gcc", "gcc -fuse-ld=gold", "nvcc"])
def test_a_removed_library_is_not_needed_at_run_time(box, link):
    box.write("a.c", "int main() { return 0; }\n")
    assert backports_used(run(box, f"gcc -c a.c && {link} a.o -l nvToolsExt").ok()) == {"nvtx"}
    box.run("./a.out").ok()


def test_the_projects_own_copy_of_a_header_is_preferred(box):
    box.write("common/helper_timer.h", "#define OWN 1\n")
    box.write("a.cpp", "#include <helper_string.h>\n#include <helper_timer.h>\nint own = OWN;\n")
    assert backports_used(run(box, "g++ -Icommon -c a.cpp").ok()) == {"samples"}


def test_the_samples_check_ends_the_program_at_the_failing_line(box):
    box.write("a.cpp", "#include <helper_cuda.h>\nint main() {\n  checkCudaErrors(cudaErrorNotReady);\n}\n")
    run(box, f"g++ {INCLUDE} a.cpp {CUDART}").ok()
    ended = box.run("./a.out")
    assert ended.code == 1
    assert "a.cpp:3 code=600(cudaErrorNotReady)" in ended.err


def test_a_compiler_that_cxx_names_by_its_path_gets_backports(box):
    box.env["CXX"] = "/usr/bin/g++"
    box.write("a.cpp", "#include <helper_timer.h>\n")
    assert backports_used(run(box, "$CXX -c a.cpp").ok()) == {"samples"}


@pytest.mark.parametrize(
    ("option", "offered"),
    [("-G", False), ("-rdc=true", False), ("--relocatable-device-code true", False), ("-rdc=false", True)],
)
def test_old_shuffles_are_not_supplied_where_a_warp_may_stay_apart(box, option, offered):
    box.write("a.cu", "__global__ void k(int* p) { *p = __shfl(*p, 1); }\n")
    built = run(box, f"nvcc -arch=sm_90 {option} -ptx a.cu", "--cuda", "13.2")
    assert (built.code == 0, backports_used(built) == {"warp"}) == (offered, offered)


def test_old_shuffles_are_compiled_with_the_scheduling_of_their_day(box):
    box.write("a.cu", "__global__ void k(int* p) { *p = __ballot(__shfl(*p, 1)); }\n")
    run(box, "nvcc -arch=sm_90 -c --keep a.cu").ok()
    ptx = next(box.work.glob("a*.ptx")).read_text()
    assert ".target sm_60" in ptx
    assert ".sync" not in ptx
    assert "sm_90" in device_code(box.work / "a.o")


def test_the_driver_is_asked_for_a_texture_by_its_symbol_in_the_device_code(box):
    box.write(
        "a.cu",
        "#include <cstdio>\n"
        "namespace images { texture<int> flat; }\n"
        "__global__ void k(int* p) { *p = tex1Dfetch(images::flat, 0); }\n"
        'int main() { printf("%s", cudoctor_textures::find(&images::flat)->name); }\n',
    )
    run(box, "nvcc --keep a.cu").ok()
    symbol = box.run("./a.out").ok().out
    assert f".texref {symbol};" in (box.work / "a.ptx").read_text()
