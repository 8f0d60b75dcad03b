"""`run` before pip and uv: the build gets the right torch, toolkit and GPU, and the result is inspected."""

import json
import subprocess
import zipfile

import pytest
from installers import lend_installers
from lab import install
from tiny_packages import write_index, write_package
from toolkits import classic_toolkit

INSTALLERS = ["pip install", "uv pip install"]
WITH_TORCH = """import os, subprocess, sys, torch
seen["torch"] = torch.__version__
seen["child"] = subprocess.getoutput(f"{sys.executable} -c 'import torch; print(torch.__version__)'")
seen["nvcc"] = subprocess.getoutput("$CUDA_HOME/bin/nvcc --version").split("release ")[-1][:4]
seen |= {name: os.environ.get(name) for name in ["FORCE_CUDA", "TORCH_CUDA_ARCH_LIST"]}
"""


@pytest.fixture(scope="module")
def index(session_folder):
    return write_index(session_folder / "tiny-index")


@pytest.fixture
def box(box, index):
    """CUDA 13.2 is in effect, and the active environment has a torch for CUDA 12.4."""
    install(box, "13.2", "12.4")
    box.sh("python3 -m venv --without-pip .venv").ok()
    box.site = next(box.work.glob(".venv/lib/*/site-packages"))
    lend_installers(box, box.work / ".venv")
    box.put_on_path(box.work / ".venv/bin")
    box.env |= {"VIRTUAL_ENV": box.work / ".venv", "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": index}
    box.env["UV_CONFIG_FILE"] = box.write(
        box.home / "uv.toml", f'no-index = true\nfind-links = ["{index}"]\n'
    )
    zipfile.ZipFile(next(index.glob("torch-2.6.0-*"))).extractall(box.site)
    return box


def run(box, command, gpu="8.6"):
    return box.sh(f"cudoctor run {'--gpu ' + gpu if gpu else ''} -- {command}")


def seen_by(box, name):
    return json.loads((box.site / f"{name}.json").read_text())


@pytest.mark.parametrize("installer", INSTALLERS)
def test_only_the_builds_that_use_torch_see_the_environment(box, installer):
    (box.site / "undeclared.py").touch()
    write_package(box, "silent", "import undeclared\n" + WITH_TORCH.replace(", torch\n", "\nimport torch\n"))
    write_package(box, "declared", "import helper\n" + WITH_TORCH, ["torch>=2", "helper"])
    other = "import helper, importlib.util\nseen['leak'] = bool(importlib.util.find_spec('undeclared'))"
    write_package(box, "other", other, ["helper"])
    box.write("requirements.txt", "\ufeff./silent\r\n./declared  # a comment\r\n./other\r\n")

    assert "gave the isolated build torch 2.6.0" in run(box, f"{installer} -r requirements.txt").ok().err
    right = {"torch": "2.6.0+cu124", "child": "2.6.0+cu124", "nvcc": "12.4"}
    right |= {"FORCE_CUDA": "1", "TORCH_CUDA_ARCH_LIST": "8.6+PTX"}
    assert seen_by(box, "silent") == seen_by(box, "declared") == right
    assert seen_by(box, "other") == {"leak": False}


def test_pip_does_not_download_torch_again(box, index):
    write_package(box, "ext", WITH_TORCH, ["torch"])
    box.sh(f"mkdir few && cp {index}/backend* few && git -C ext init -q && git -C ext add . ").ok()
    box.sh("git -C ext -c user.name=a -c user.email=a@example.org commit -qm a").ok()
    box.env["PIP_FIND_LINKS"] = box.work / "few"
    box.write("install.sh", f"python -m pip install git+file://{box.work}/ext\n")
    run(box, "bash install.sh").ok()
    assert seen_by(box, "ext")["torch"] == "2.6.0+cu124"


@pytest.mark.parametrize("installer", INSTALLERS)
def test_a_torch_in_the_same_command_is_the_one_to_build_against(box, installer):
    write_package(box, "ext", WITH_TORCH)
    run(box, f"{installer} torch==2.16.0 ./ext").ok()
    assert [seen_by(box, "ext")[key] for key in ["torch", "nvcc"]] == ["2.16.0+cu132", "13.2"]


@pytest.mark.parametrize(("run_time", "wanted"), [("torch==2.5.1", "2.5.1+cu124"), ("torch", "2.6.0+cu124")])
def test_a_pinned_build_requirement_counts_only_if_the_package_brings_that_torch(box, run_time, wanted):
    write_package(box, "ext", WITH_TORCH + f"fields = 'Requires-Dist: {run_time}\\n'", ["torch==2.5.1"])
    run(box, "uv pip install ./ext").ok()
    assert seen_by(box, "ext")["torch"] == wanted
    assert wanted in (box.site / "torch/version.py").read_text()


@pytest.mark.parametrize("requires", [[], ["torch"]])
def test_uv_sync_with_no_environment_yet(box, requires):
    project = '[project]\nname = "ext"\nversion = "1.0"\ndependencies = [\n  "torch==2.5.1",\n]\n'
    write_package(box, "ext", WITH_TORCH + "fields = 'Requires-Dist: torch==2.5.1\\n'", requires, project)
    box.cudoctor("run", "--gpu", "8.6", "--", "uv", "sync", cwd="ext", env={"VIRTUAL_ENV": None}).ok()
    box.site = next(box.work.glob("ext/.venv/lib/*/site-packages"))
    assert [seen_by(box, "ext")[key] for key in ["torch", "nvcc"]] == ["2.5.1+cu124", "12.4"]


def test_setup_py_sees_the_named_gpu_and_torch_itself_does_not(box):
    asks = (
        "import torch\nprint(torch.cuda.is_available(), torch.cuda.get_device_capability(), torch.sees_gpu())"
    )
    box.write("setup.py", asks)
    assert run(box, "python setup.py install").ok().out == "True (8, 6) False\n"


def test_the_users_own_settings_stay(box):
    box.write("own/sitecustomize.py", "import builtins\nbuiltins.OWN = 1\n")
    box.write(
        "setup.py",
        "import os, sys, sitecustomize\nprint(OWN, sitecustomize.__file__, sys.path, os.environ['FORCE_CUDA'])",
    )
    box.env |= {"PYTHONPATH": box.work / "own", "FORCE_CUDA": 0, "TORCH_CUDA_ARCH_LIST": "8.0"}
    outcome = run(box, "python setup.py install").ok()
    assert outcome.out == box.sh("python setup.py install").out
    assert "set " not in outcome.err


def changes(box, *command, options=("--gpu", "8.6")):
    return "\n".join(
        box.cudoctor("run", "--dry-run", "--json", *options, "--", *command).json["plan"]["changes"]
    )


def test_a_gpu_build_is_asked_for_only_where_it_can_work(box):
    assert "TCNN_CUDA_ARCHITECTURES=86" in changes(
        box, "pip", "install", "git+https://example.org/tiny-cuda-nn"
    )
    assert "TCNN" not in changes(box, "pip", "install", "other")
    assert "FORCE_CUDA" not in changes(box, "pip", "install", "other", options=())
    assert "FORCE_CUDA" not in changes(
        box, "pip", "install", "other", options=("--gpu", "8.6", "--cuda", "13.2")
    )
    assert "FORCE_CUDA" not in changes(box, "python", "train.py")
    assert "TORCH_CUDA_ARCH_LIST=8.6+PTX" in changes(box, "python", "train.py")


def test_the_end_of_a_computed_path_is_not_a_hard_coded_one(box):
    box.write("setup.py", 'version = check_output([cuda_home + "/bin/nvcc", "-V"])\n')
    assert "bin/nvcc" not in changes(box, "pip", "install", ".")


def test_an_architecture_that_torch_does_not_know_becomes_an_older_one(box):
    box.write(box.site / "torch/utils/cpp_extension.py", "supported_arches = ['7.5',\n '8.0', '8.6', '9.0a']")
    assert "TORCH_CUDA_ARCH_LIST=8.6+PTX" in changes(box, "pip", "install", "a", options=("--gpu", "8.9"))


@pytest.fixture(scope="module")
def modules(session_folder):
    """A module with code for sm_80 alone, and one with no GPU code."""
    folder = session_folder / "modules"
    folder.mkdir()
    (folder / "k.cu").write_text("__global__ void fill(int* out) { *out = 1; }\n")
    nvcc = f"{classic_toolkit('12.4')}/bin/nvcc -gencode arch=compute_80,code=sm_80 -shared -Xcompiler -fPIC"
    subprocess.run(
        f"{nvcc} k.cu -o gpu.so && gcc -shared -xc /dev/null -o cpu.so", shell=True, cwd=folder, check=True
    )
    return folder


def write_extension(box, module):
    write_package(box, "ext", f"files = {{'ext_C.so': open('{module}', 'rb').read()}}")


@pytest.mark.parametrize("installer", INSTALLERS)
def test_a_build_for_the_cpu_is_reported_and_the_advice_cures_it(box, modules, installer):
    box.write("ext/k.cu")
    module = box.write("module.so", (modules / "cpu.so").read_bytes())
    write_extension(box, module)
    warning, _, advice = (
        run(box, f"{installer} ./ext").ok().err.splitlines()[-1].partition(". Rebuild it with: ")
    )
    assert warning == "cudoctor: warning: ext 1.0 has no GPU code: it was built for the CPU only"

    module.write_bytes((modules / "gpu.so").read_bytes())
    assert "cudoctor: warning" not in box.sh(advice).ok().err
    assert (box.site / "ext_C.so").read_bytes() == module.read_bytes()


def test_an_earlier_build_for_another_gpu_is_reported(box, modules):
    write_extension(box, modules / "gpu.so")
    assert "cudoctor: warning" not in run(box, "uv pip install ./ext").ok().err
    assert (
        "ext 1.0 has no code for compute capability 7.5" in run(box, "uv pip install ./ext", "7.5").ok().err
    )


def test_a_package_with_no_cuda_source_gets_no_warning(box, modules):
    write_extension(box, modules / "cpu.so")
    assert "cudoctor: warning" not in run(box, "uv pip install ./ext").ok().err


def test_a_build_for_the_cpu_can_be_asked_for(box, modules):
    box.write("ext/k.cu")
    write_extension(box, modules / "cpu.so")
    assert "cudoctor: warning" not in run(box, "FORCE_CUDA=0 uv pip install ./ext").ok().err
    assert "TCNN" not in changes(box, "FORCE_CUDA=0", "pip", "install", "tiny-cuda-nn")


def test_a_pip_of_another_python_is_named(box):
    write_package(box, "ext", WITH_TORCH)
    assert "this pip" not in run(box, "pip install ./ext").ok().err

    box.sh("python3 -m venv --without-pip other && rm .venv/bin/pip").ok()
    lend_installers(box, box.work / "other")
    box.env["PATH"] = box.env["PATH"].replace(":", f":{box.work}/other/bin:", 1)
    box.write("plain/setup.py", "import torch\n")
    box.write(
        "plain/pyproject.toml",
        '[build-system]\nrequires = []\nbuild-backend = "setup"\nbackend-path = ["."]\n',
    )
    failed = run(box, "pip install --no-build-isolation ./plain")
    said = " ".join(failed.err.split())
    assert failed.code == 1
    assert f"warning: this pip installs into {box.work}/other/bin/python" in said
    assert f"with `uv pip install --python {box.work}/.venv/bin/python3` in place of `pip install`" in said


def test_a_build_that_was_not_isolated_is_not_called_so(box):
    box.sh(f"rm -r {box.site}/torch*").ok()
    box.write("setup.py", "import torch\n")
    said = run(box, "python setup.py install").err
    assert "this Python has no torch" in said
    assert "isolation" not in said
