"""Makes the PoCL 3.0 wheel in our venv compile for Haswell, on every CPU that can run that.

The wheel takes its library of built-ins by the CPU's features, but its target by the CPU's name,
as LLVM 14 knows it. On a Zen 4 the two disagree, and kernels with 512-bit vectors hang; for a CPU
that LLVM cannot name, nothing builds. Later PoCL has a variable for this; here the files change.
"""

import shutil
import sys
import sysconfig
from pathlib import Path

_SITE = Path(sysconfig.get_path("platlib"))
_BUILT_INS = "pocl_binary_distribution/.libs/share/pocl/kernel-x86_64-unknown-linux-gnu-{}.bc"
_HASWELL = {"avx2", "bmi1", "bmi2", "f16c", "fma", "movbe"}
# Where pocl_get_llvm_cpu_name and strdup are, and how the first begins.
_OFFSET, _STRDUP = 0x7DE1B0, 0x6A8070
_ORIGINAL = bytes.fromhex("55534883ec08e8058ab0034885d274304889c548")
# return strdup("haswell"), as: lea rdi, [rip + 5]; jmp strdup; the text
_JUMP = (_STRDUP - (_OFFSET + 12)).to_bytes(4, "little", signed=True)
_RETURN_HASWELL = bytes.fromhex("48 8d 3d 05 00 00 00 e9") + _JUMP + b"haswell\0"


def main() -> None:
    if not set(Path("/proc/cpuinfo").read_text().split()) >= _HASWELL:
        return  # an older CPU, which LLVM 14 knows
    (library,) = _SITE.glob("pyopencl/.libs/libpocl*.so")
    with library.open("r+b") as file:
        file.seek(_OFFSET)
        if file.read(len(_ORIGINAL)) not in (_ORIGINAL, _RETURN_HASWELL):
            sys.exit(f"{library} is not the build of PoCL 3.0 that this script knows")
        file.seek(_OFFSET)
        file.write(_RETURN_HASWELL)
    shutil.copy(_SITE / _BUILT_INS.format("avx2"), _SITE / _BUILT_INS.format("avx512"))


if __name__ == "__main__":
    main()
