import subprocess

from junitparser import JUnitXml

from clcheck import Run, Status
from drivers import ROOT
from harness import library


def test_run_tests_the_embedded_driver_and_names_its_bugs(tmp_path):
    library("embedded")
    done = subprocess.run(ROOT / "scripts/run", cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Known driver bugs" in done.stdout and "mem_list" in done.stdout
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
