import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import onnxruntime
import pytest

from assay import cuda
from assay.graphs import CPU
from tests.programs import need

LIBRARIES = "cuda.so.1 cudart.so.13 cublas.so.13 cublasLt.so.13 cudnn.so.9 curand.so.10".split()
# The provider looks these up while it runs, so nothing links to them.
LOOKED_UP = """
    cuDeviceGetAttribute cuFuncSetAttribute cuFuncSetCacheConfig cuLaunchCooperativeKernel
    cuLaunchKernel cuLinkAddData_v2 cuLinkAddFile_v2 cuLinkComplete cuLinkCreate_v2 cuLinkDestroy
    cuModuleGetFunction cuModuleLoadData cuModuleUnload cudnnDestroy cudnnSetStream
""".split()
# It would load NVIDIA's own libraries, where torch has brought them.
PRELUDE = "import onnxruntime; onnxruntime.preload_dlls = lambda: None\n"


@pytest.fixture
def cpu_as_gpu(monkeypatch):
    """The code for CUDA, on the provider that can compute here."""
    real = ctypes.CDLL
    driver = SimpleNamespace(cuInit=lambda _: 0)
    monkeypatch.setattr(
        ctypes, "CDLL", lambda name, **kw: driver if name == cuda._DRIVER else real(name, **kw)
    )
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(cuda, "_PROVIDERS", [CPU])
    monkeypatch.setattr(cuda, "PROVIDER", CPU)
    monkeypatch.setattr(cuda, "_DEVICE", "cpu")
    monkeypatch.setattr(cuda, "_TOKENS_PER_CALL", 256)


@pytest.fixture(scope="session")
def on_idle_gpu(tmp_path_factory):
    """Runs Python code in a process whose GPU is that of idle_gpu.c."""
    provider = Path(onnxruntime.__file__).parent / "capi" / "libonnxruntime_providers_cuda.so"
    if not provider.exists():
        pytest.skip("needs onnxruntime-gpu, on x86-64 Linux")
    folder = tmp_path_factory.mktemp("idle-gpu")
    linked = subprocess.check_output([need("nm"), "-Du", provider], text=True)
    names = re.findall(r" U (_*cu\w+)", linked) + LOOKED_UP
    rest = "".join(f"__attribute__((weak)) int {name}(void) {{ return 0; }}\n" for name in names)
    (folder / "rest.c").write_text(rest)
    sources = [Path(__file__).with_name("idle_gpu.c"), "rest.c"]
    subprocess.check_call([need("gcc"), "-shared", "-fPIC", "-o", "idle.so", *sources], cwd=folder)
    for name in LIBRARIES:
        (folder / f"lib{name}").symlink_to("idle.so")

    def run(code, *args, **env):
        paths = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
        return subprocess.run(
            [sys.executable, "-c", PRELUDE + code, *map(str, args)],
            env=os.environ | env | {"LD_LIBRARY_PATH": paths},
            capture_output=True,
            text=True,
            check=False,
        )

    return run
