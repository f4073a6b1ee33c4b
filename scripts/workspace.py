"""Sets the checkout up, once: system libraries, and a .venv with every package editable.

It needs only the standard library, since it runs before anything is installed.
"""

import ctypes.util
import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin/python"
HAS_POCL_WHEEL = platform.machine() == "x86_64"
# The embedded driver's baseline is for this version.
_POCL_WHEEL = "pocl-binary-distribution==3.0"
_PIN_POCL = ROOT / "scripts/pin_pocl.py"


def _library(name: str) -> Callable[[], object]:
    return partial(ctypes.util.find_library, name)


# A Debian package, and how to tell that what it brings is there.
_SYSTEM: dict[str, Callable[[], object]] = {
    "binutils": partial(shutil.which, "ld"),  # PoCL links each kernel
    "libegl1": _library("EGL"),
    "libegl-mesa0": _library("EGL_mesa"),
    "libopengl0": _library("OpenGL"),
    "libgl1": _library("GL"),
    "libgl1-mesa-dri": lambda: any(Path("/usr").glob("lib*/**/dri/swrast_dri.so")),
    "libvulkan1": _library("vulkan"),
    "mesa-vulkan-drivers": _library("vulkan_lvp"),
    **({} if HAS_POCL_WHEEL else {"pocl-opencl-icd": _library("pocl")}),
}


def enter(plugins: Sequence[Path], requirements: Sequence[Path] = ()) -> None:
    """Start the running script again in the venv, after whatever set-up is still to do."""
    if Path(sys.prefix).resolve() == VENV.resolve():
        return
    if sys.version_info < (3, 11):  # noqa: UP036 (this is the script that has to say so)
        sys.exit(f"clcheck needs Python 3.11 or later; this is {platform.python_version()}")
    members = [ROOT / "core", *plugins]
    inputs = [*(member / "pyproject.toml" for member in members), *requirements, _PIN_POCL]
    # A line for each input, so that the tests' set-up also serves scripts/run.
    wanted = {hashlib.sha256(path.read_bytes() + bytes(path)).hexdigest() for path in inputs}
    stamp = VENV / "ready"
    if not (PYTHON.exists() and stamp.exists() and wanted <= set(stamp.read_text().split())):
        complete = _install_system_packages()
        _install_python_packages(members, requirements)
        if complete:  # else look again next time, and remind the user
            stamp.write_text("\n".join(wanted))
    os.execv(PYTHON, [str(PYTHON), *sys.argv])


def _install_system_packages() -> bool:
    missing = [package for package, present in _SYSTEM.items() if not present()]
    if not VENV.exists() and not find_spec("ensurepip"):
        missing.append("python3-venv")
    if not missing:
        return True
    install = f"apt-get install -y --no-install-recommends {' '.join(missing)}"
    if os.geteuid() == 0 and shutil.which("apt-get"):
        _step(["sh", "-c", f"apt-get update -qq && DEBIAN_FRONTEND=noninteractive {install} -qq"])
        return True
    advice = f"Some system packages are missing. On Debian or Ubuntu, run:\n    sudo {install}"
    # Without GL or Vulkan their cases skip, but without these nothing runs.
    if {"binutils", "python3-venv", "pocl-opencl-icd"} & set(missing):
        sys.exit(advice)
    print(advice, file=sys.stderr)
    return False


def _install_python_packages(members: Sequence[Path], requirements: Sequence[Path]) -> None:
    print(f"Setting up {VENV}", file=sys.stderr)
    if not PYTHON.exists():
        _step([sys.executable, "-m", "venv", str(VENV)])
    # In one command, so that pip takes the core from here and never looks our names up.
    wanted = [f"--editable={each}" for each in members]
    wanted += [f"--requirement={each}" for each in requirements]
    wanted += [_POCL_WHEEL] if HAS_POCL_WHEEL else []
    _step([str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *wanted])
    if HAS_POCL_WHEEL:
        _step([str(PYTHON), str(_PIN_POCL)])
    # pip does this only for what it copies. Under PYTHONDONTWRITEBYTECODE every worker would.
    _step([str(PYTHON), "-m", "compileall", "-q", *(str(member / "src") for member in members)])


def _step(command: list[str]) -> None:
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"Set-up failed at: {' '.join(command)}")
