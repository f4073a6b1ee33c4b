import subprocess

import pytest
from junitparser import JUnitXml

from clcheck import Run, Status
from drivers import ROOT
from harness import library


def test_run_tests_the_embedded_driver_and_names_its_bugs(tmp_path):
    library("embedded")
    done = subprocess.run(ROOT / "scripts/run", cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Known driver bugs" in done.stdout and "--level quick" in done.stdout
    assert len(done.stdout.splitlines()) <= 45
    assert "matches no case" not in done.stdout
    (suite,) = JUnitXml.fromfile(tmp_path / "results/junit.xml")
    assert "emulated" in suite.name
    results = Run.load(tmp_path / "results").results()
    passing = {".".join(each.id.split(".")[:2]) for each in results if each.status is Status.PASS}
    assert passing >= {
        *("gl_images.read", "gl_images.write", "native_kernel.copy"),
        *("probes.api", "probes.math", "probes.program"),
    }
    assert any(name.startswith("gl_sync") for name in passing)


@pytest.mark.slow
def test_the_quick_level_holds_the_embedded_drivers_baseline(clcheck):
    run = clcheck.holds_baseline("--soft-sharing", "--seed", 5)
    assert len(run.results) > 4000 and len(run.stdout.splitlines()) <= 45
    assert "matches no case" not in run.stdout


def test_smoke_reaches_every_part_of_every_family(clcheck):
    def parts(level):
        ids = clcheck("list", "--level", level).stdout.split()
        return {
            ".".join(id.split(".")[: 3 if ".api." in id else 2 if "probes" in id else 1])
            for id in ids
        }

    assert parts("smoke") == parts("quick")
