import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import need

SUITES = "api cl_khr_command_buffer computeinfo conversions gl image_streams old spir"


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """A tree like CMake's. Its name breaks the results file's JSON, and a careless command."""
    need("gcc", shutil.which("gcc"))
    need("cl-headers", Path("/usr/include/CL/cl.h").exists())
    top = tmp_path_factory.mktemp("cts") / 'a "build"'
    top.mkdir()
    source, program = Path(__file__).with_name("suite.c"), top / "suite"
    subprocess.run(["gcc", "-Wall", source, "-o", program, "-l:libOpenCL.so.1"], check=True)
    for suite in [*SUITES.split(), "non_uniform_work_group", "thread_dimensions"]:
        (top / suite).mkdir()
        os.link(program, top / suite / f"test_{suite}")
        (top / suite / f"test_{suite}.dir").touch()
    return top
