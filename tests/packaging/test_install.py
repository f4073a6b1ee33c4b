"""Installs into new venvs outside the checkout, with no index to look our names up in.

The third-party dependencies are borrowed from the venv that runs the tests.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from drivers import ROOT
from harness import library

pytestmark = pytest.mark.slow

STANDARD = {
    "fuzz", "gl_images", "gl_sync", "language", "native_kernel", "probes", "runtime", "vk_sharing",
}  # fmt: skip


class Venv:
    def __init__(self, folder):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        (site,) = folder.glob("lib/python*/site-packages")
        borrowed = folder / "borrowed"
        borrowed.mkdir()
        for path in Path(sysconfig.get_path("platlib")).iterdir():
            if "clcheck" not in path.name:
                (borrowed / path.name).symlink_to(path)
        (site / "borrowed.pth").write_text(str(borrowed))

    def __call__(self, program, *arguments):
        environment = os.environ | {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        done = subprocess.run(
            [self.folder / "bin" / program, *arguments],
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *what):
        self("python", "-m", "pip", "install", "--no-index", "--no-build-isolation", *what)

    @property
    def families(self):
        return {id.partition(".")[0] for id in self("clcheck", "list").split()}


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path / "venv")


def test_the_root_brings_every_plugin_but_dask(venv):
    workspace = venv.folder / "job_feature%2Fx y"  # as Jenkins names that of a branch
    for name in ("core", "plugins"):
        shutil.copytree(ROOT / name, workspace / name)
    for name in ("README.md", "hatch_build.py", "pyproject.toml"):
        shutil.copy(ROOT / name, workspace)
    venv.install(workspace)
    assert venv.families == STANDARD
    plugins = venv("clcheck", "plugins")
    assert "clcheck-soft-sharing" in plugins and "clcheck-cts" in plugins
    assert "dask" not in plugins


def test_the_wheels_hold_every_file(venv):
    build = ["env", "PIP_NO_BUILD_ISOLATION=0", "PIP_NO_INDEX=1", ROOT / "scripts/wheels", "dist"]
    venv("python", "-c", "import subprocess, sys; subprocess.check_call(sys.argv[1:])", *build)
    venv.install(*venv.folder.glob("dist/*.whl"))
    assert venv.families == STANDARD
    (site,) = venv.folder.glob("lib/python*/site-packages")
    sources = [ROOT / "core/src", *ROOT.glob("plugins/*/src")]
    files = [path.relative_to(src) for src in sources for path in src.rglob("*.*")]
    assert [path for path in files if path.suffix != ".pyc" and not (site / path).exists()] == []


def test_one_family_and_a_vendors_plugin_that_comes_and_goes(venv):
    venv.install(ROOT / "core", ROOT / "plugins/native_kernel")
    assert venv.families == {"native_kernel"}
    venv.install(ROOT / "examples/acme_plugin")
    assert venv.families == {"native_kernel", "acme"}
    venv("clcheck", "run", "acme.popcount", "--acme-samples", "99", "--icd", library("embedded"))
    assert json.loads((venv.folder / "results/acme.json").read_text()) == {"samples": 99, "pass": 3}
    venv("python", "-m", "pip", "uninstall", "--yes", "clcheck-acme")
    assert venv.families == {"native_kernel"}
