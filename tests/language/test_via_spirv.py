"""--via-spirv: the driver gets SPIR-V, and is never blamed for our tools."""

import shutil
import subprocess
from collections import defaultdict
from types import SimpleNamespace

import pytest

from clcheck import Answer, SetupError, Skip
from clcheck_language.via_spirv import modules, tools
from faults.language_compiler import spirv_subtraction_adds
from harness import need

pytestmark = pytest.mark.slow

CASE = "language.compiler.contraction.file.float"
FLAGS = ("--via-spirv", "-j", 1)


@pytest.fixture(autouse=True)
def found():
    try:
        return tools.find_tools()
    except SetupError:
        return need("spirv-tools", False)


def path_with(folder, **programs):
    """An environment whose PATH has only these programs: links, or scripts for the shell."""
    folder.mkdir()
    for name, target in programs.items():
        path = folder / name.replace("_", "-")
        if target.startswith("/"):
            path.symlink_to(target)
        else:
            path.write_text(f"#!/bin/sh\n{target}\n")
            path.chmod(0o755)
    return {"PATH": str(folder)}


def test_a_fault_of_the_spirv_path_shows_only_with_the_flag(clcheck):
    fault = {"fault": spirv_subtraction_adds, "driver": "intel"}
    assert clcheck.run(CASE, "-j", 1, **fault).statuses == {CASE: "pass"}
    run = clcheck.run(CASE, *FLAGS, **fault)
    assert run.results[CASE].fingerprint == ("wrong values",)
    assert "[via SPIR-V]" in run.stdout


def test_cases_about_programs_do_not_blame_the_driver_for_the_detour(clcheck):
    passing = [
        "probes.api.errors.clBuildProgram.kernel_attached",
        "probes.api.errors.clEnqueueNDRangeKernel.uneven_groups",
        "probes.api.info.CL_KERNEL_PROGRAM.value",
        "probes.api.programs.callback.success",
        "probes.api.programs.link.object",
        "probes.api.programs.options.include",
        "probes.api.programs.source.mixed",
    ]
    skipping = {
        "language.compiler.macros.device.1_2": "the driver's own front end",
        "probes.api.info.CL_KERNEL_ARG_NAME.value": "built from source",
        "probes.api.programs.failure.syntax": "did not compile the source",
        "probes.api.programs.failure.undefined_function": "lacks a definition of absent",
    }
    run = clcheck.run(*passing, *skipping, *FLAGS, driver="intel")
    assert run.statuses == dict.fromkeys(passing, "pass") | dict.fromkeys(skipping, "skip")
    assert all(reason in run.results[id].message for id, reason in skipping.items())


MACROS = """
    from clcheck import Family
    from clcheck_language.compiler import macros

    family = Family("front_end")

    @family.case("{topic}", topic=["versions", "device", "extensions", "features"], group="all")
    def agrees(rig, topic):
        macros._check(macros._TOPICS[topic][0], rig.device.c_version, rig)

    def clcheck_families():
        yield family
"""


def test_the_front_end_has_the_devices_macros(clcheck):
    run = clcheck.install("front_end", MACROS).run("front_end", *FLAGS, driver="intel")
    assert list(run.statuses.values()) == ["pass"] * 4, run.text


def test_a_device_without_spirv_skips(clcheck):
    result = clcheck.run(CASE, *FLAGS, driver="oclgrind").results[CASE]
    assert result.status.value == "skip" and "a device that takes SPIR-V" in result.message


def test_a_module_that_is_not_valid_skips(clcheck, found, tmp_path):
    programs = {f"clang_{found.llvm}": found.clang, f"llvm_spirv_{found.llvm}": found.translator}
    env = path_with(tmp_path / "bin", **programs, spirv_val="echo error: no such id >&2; exit 1")
    result = clcheck.run(CASE, *FLAGS, driver="intel", env=env).results[CASE]
    assert result.status.value == "skip" and "error: no such id" in result.message


@pytest.mark.parametrize(
    ("programs", "complaint"),
    [
        ({"clang_15": "true"}, "needs llvm-spirv and spirv-val on PATH"),
        (
            {"clang_16": "true", "llvm_spirv": "echo LLVM version 17.0.1", "spirv_val": "true"},
            "PATH has clang [16] and llvm-spirv [17]",
        ),
    ],
)
def test_missing_tools_end_the_command_before_the_run(clcheck, tmp_path, programs, complaint):
    run = clcheck.run(CASE, *FLAGS, env=path_with(tmp_path / "bin", **programs))
    assert run.code == 3 and complaint in run.text


def assembled(text, version="1.0"):
    command = [shutil.which("spirv-as"), "--target-env", f"spv{version}", "-o", "-", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def test_the_capabilities_have_the_assemblers_numbers():
    lines = [f"OpCapability {name}" for name, _ in modules.CAPABILITIES.values()]
    words = Answer(assembled("\n".join(lines), "1.6")).array("<u4")
    assert words[6::2].tolist() == list(modules.CAPABILITIES)


@pytest.mark.parametrize(
    ("text", "version", "reason"),
    [
        ("OpCapability Kernel", "1.1", "needs SPIR-V 1.1"),
        ("OpCapability Float16", "1.0", "capability Float16"),
        ("OpCapability Shader", "1.0", "capability 1"),
        ('OpDecorate %f LinkageAttributes "_Z3foof" Import', "1.2", "definition of _Z3foof"),
    ],
)
def test_a_module_that_the_device_may_refuse_is_not_sent(text, version, reason):
    device = SimpleNamespace(
        extensions=frozenset(),
        profile="FULL_PROFILE",
        limits=defaultdict(int),
        info=lambda query: Answer(b"SPIR-V_1.0 SPIR-V_1.2"),
    )
    modules.check(assembled('OpDecorate %f LinkageAttributes "mine" Import'), device, False)
    with pytest.raises(Skip, match=reason):
        modules.check(assembled(text, version), device, False)
