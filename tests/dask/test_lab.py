"""A real scheduler and real Dask workers, all on the loopback interface."""

import importlib.util
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from harness import Clcheck, library, need

pytestmark = pytest.mark.slow

PLUGIN = """
import ctypes, os, signal, time
from clcheck import Case, Family, expect

HOST = os.environ.get("LAB_HOST", "client")
family = Family("lab")


def mark(rig, seconds=0.0):
    began = time.time()
    time.sleep(seconds)
    rig.note(f"{HOST} {os.getpid()} {began} {time.time()}")
    expect(True, "")


@family.case("plain.n{n}", n=range(60))
def plain(rig, n):
    mark(rig, 0.03)


@family.case("alone.n{n}", n=range(4), alone=True)
def alone(rig, n):
    mark(rig, 0.05)


@family.case("wrong.crash")
def crash(rig):
    ctypes.string_at(0)


@family.case("wrong.picture")
def picture(rig):
    print("said by the driver")
    rig.attach("got.png", bytes(range(256)))
    expect(False, "the picture is wrong")


@family.case("fatal.n{n}", n=range(60))
def fatal(rig, n):
    if HOST.startswith("mortal") and n >= 10:
        os.kill(os.getppid(), getattr(signal, os.environ["LAB_SIGNAL"]))
    mark(rig, 0.06)


@family.case("killer.n{n}", n=range(6))
def killer(rig, n):
    if n == 3:
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(60)
    mark(rig)


@family.case("slow")
def slow(rig):
    with open("slow.pid", "w") as file:
        file.write(str(os.getpid()))
    time.sleep(60)


@family.case("ends_the_scheduler")
def ends_the_scheduler(rig):
    if "LAB_SCHEDULER" in os.environ:
        os.kill(int(os.environ["LAB_SCHEDULER"]), signal.SIGKILL)
        time.sleep(60)
    mark(rig)


@family.cases
def series():
    def noted(rig):
        mark(rig, 0.2)
        rig.warn("kept")

    yield Case("series", noted, for_seconds=float(os.environ.get("LAB_SECONDS", 0)))


def clcheck_families():
    yield family
"""
SECOND_API = """
import os
from clcheck import Family, Interop, InteropDevice, expect, shares_with

family = Family("second")
family.case("shares", needs=[shares_with("second")])(lambda rig: expect(True, ""))


def probe(bench):
    index = bench.device.interop("second").index
    shares = index == int(os.environ["SECOND_INDEX"])
    return InteropDevice("plain", index, os.environ["SECOND_NAME"], shares=shares, device_count=2)


def clcheck_interops():
    yield Interop("second", "A second API", probe, bindings=["plain"])


def clcheck_families():
    yield family
"""
# Left to watch themselves, a dozen idle Dask workers take a whole core.
IDLE = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "5s",
}
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder, protocol="tcp", env=None):
        need("dask", importlib.util.find_spec("distributed"))
        self.folder = folder
        self.clcheck = Clcheck(folder).install("lab", PLUGIN)
        self.clcheck.environment |= IDLE | (env or {})
        self.protocol = protocol
        self.processes = {}

    def __enter__(self):
        # The scheduler needs no clcheck, so it gets one that cannot be imported.
        (self.folder / "broken").mkdir()
        (self.folder / "broken/clcheck.py").write_text("raise ImportError")
        flags = ["--port", "0", "--protocol", self.protocol]
        self._start("scheduler", "scheduler", *flags, PYTHONPATH=str(self.folder / "broken"))
        self.address = self._await("scheduler", r"Scheduler at: +(\S+)")[1]
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.kill()
            process.wait()

    def add(self, *names, **env):
        """Start workers, and return the flags that choose them."""
        for name in names:
            flags = ["--name", name, "--no-nanny", "--nthreads", "1", "--protocol", self.protocol]
            self._start(name, "worker", self.address, *flags, LAB_HOST=name, **env)
        for name in names:
            self._await(name, "Registered to")
        return [word for name in names for word in ("--host", name)]

    def arguments(self, out, *more):
        flags = ["--icd", library("embedded"), "--scheduler", self.address, "-j", "1", "--out", out]
        return ["run", *flags, *more]

    def run(self, out, *more):
        return self.clcheck(*self.arguments(out, *more))

    def _start(self, name, *arguments, **env):
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK],
                cwd=self.folder,
                env=self.clcheck.environment | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)} | env,
                stdout=log,
                stderr=log,
            )

    def _await(self, name, pattern):
        def said():
            log = (self.folder / f"{name}.log").read_text()
            assert self.processes[name].poll() is None, log
            return re.search(pattern, log)

        return eventually(said)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("lab")) as cluster:
        cluster.add("a", "b")
        yield cluster


BOTH = ("--host", "a", "--host", "b")


def marks(run, prefix):
    """Host, process, beginning and end of each case."""
    notes = [each.message.split() for id, each in run.results.items() if id.startswith(prefix)]
    return [(host, pid, float(began), float(ended)) for host, pid, began, ended, *_ in notes]


def times_journalled(run):
    lines = map(json.loads, (run.folder / "journal.jsonl").read_text().splitlines())
    return Counter(line["result"]["id"] for line in lines if "result" in line)


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z " not in stat.read_text()


def test_hosts_share_the_work_and_keep_their_workers(cluster, tmp_path):
    run = cluster.run(tmp_path, "lab.plain", "lab.alone", *BOTH)
    assert run.code == 0, run.text
    assert list(times_journalled(run).values()) == [1] * 64
    workers = {(host, pid) for host, pid, *_ in marks(run, "lab.plain")}
    assert sorted(host for host, _ in workers) == ["a", "b"]
    # Both Dask workers are on this computer, so a case that is alone has neither beside it.
    everything = marks(run, "lab")
    for one in marks(run, "lab.alone"):
        assert [other for other in everything if other[2] < one[3] and one[2] < other[3]] == [one]


def test_a_series_goes_on_on_every_host_until_its_time_is_up(cluster, tmp_path):
    arguments = cluster.arguments(tmp_path, "lab.series", *BOTH)
    run = cluster.clcheck(*arguments, env={"LAB_SECONDS": "10"})
    kept = [each for each in run.results.values() if each.is_extra]
    assert {each.id for each in kept} == {f"lab.series.{n}" for n in range(len(kept))}
    assert {each.message.split()[1] for each in kept} == {"a", "b"}


def test_a_crash_costs_one_case_and_files_come_back(cluster, tmp_path):
    run = cluster.run(tmp_path, "lab.wrong", "lab.plain.n1", "--host", "b")
    assert run.code == 1, run.text
    assert run.statuses == {
        "lab.plain.n1": "pass",
        "lab.wrong.crash": "crash",
        "lab.wrong.picture": "fail",
    }
    picture = run.results["lab.wrong.picture"]
    assert picture.message == "the picture is wrong\non host b"
    assert picture.output == "said by the driver\n"
    assert (tmp_path / picture.attachments[0]).read_bytes() == bytes(range(256))


@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_a_lost_hosts_cases_run_elsewhere_once(cluster, tmp_path, fate):
    mortal = cluster.add(f"mortal-{fate}", LAB_SIGNAL=fate)
    flags = ["--host", "a", *mortal, "--repeat", "2", "--host-timeout", "8"]
    run = cluster.run(tmp_path, "lab.fatal", *flags)
    assert run.code == 0, run.text
    assert re.search(rf"lost mortal-{fate} with [1-9]\d* unfinished cases", run.text)
    assert "Traceback" not in run.text
    assert list(times_journalled(run).values()) == [1] * 60
    assert all(each.message.endswith("pass in 2 of 2 runs") for each in run.results.values())


def test_a_case_that_kills_hosts_stops_at_two(cluster, tmp_path):
    run = cluster.run(tmp_path, "lab.killer", *cluster.add("k1", "k2", "k3"))
    assert run.code == 1, run.text
    assert run.statuses == {f"lab.killer.n{n}": "crash" if n == 3 else "pass" for n in range(6)}
    assert "two hosts were lost" in run.results["lab.killer.n3"].message


def test_hosts_that_differ_are_named_and_not_mixed(cluster, tmp_path):
    extra = Clcheck(tmp_path).install("extra", "").environment["PYTHONPATH"]
    path = os.pathsep.join([cluster.clcheck.environment["PYTHONPATH"], extra])
    odd = cluster.add("odd", PYTHONPATH=path, POCL_DEVICES="basic")
    run = cluster.run(tmp_path / "out", "lab.plain", "--host", "a", *odd)
    assert run.code == 3, run.text
    assert "plugin extra-dist is 1.0 on odd, but absent on this machine" in run.text
    assert re.search(r"device is basic.* on odd, but pthread.* on a", run.text)
    assert not run.folder.exists()


@pytest.mark.parametrize("name", ["only_here", "Only.Here-dist"])
def test_a_disabled_plugin_is_not_compared(cluster, tmp_path, name):
    here = Clcheck(tmp_path).install("lab", PLUGIN).install("only_here", "")
    arguments = cluster.arguments(tmp_path / "out", "lab.plain.n1", "--host", "a")
    refused = here(*arguments)
    assert "plugin only_here-dist is absent on a, but 1.0 on this machine" in refused.text
    run = here(*arguments, "-p", f"no:{name}")
    assert (run.code, run.statuses) == (0, {"lab.plain.n1": "pass"}), run.text


def test_hosts_are_compared_on_every_second_api_but_not_on_its_numbering(cluster, tmp_path):
    cluster.clcheck.install("second", SECOND_API)
    try:
        hosts = {
            name: cluster.add(name, SECOND_INDEX=index, SECOND_NAME=renderer)
            for name, index, renderer in [("s0", "0", "X"), ("s1", "1", "X"), ("s2", "0", "Y")]
        }
        alike = cluster.run(tmp_path / "alike", "second", *hosts["s0"], *hosts["s1"])
        unlike = cluster.run(tmp_path / "unlike", "second", *hosts["s0"], *hosts["s2"])
    finally:
        shutil.rmtree(cluster.folder / "site/second-1.0.dist-info")
    assert (alike.code, alike.statuses) == (0, {"second.shares": "pass"}), alike.text
    assert unlike.code == 3
    assert "second is plain: Y on s2, but plain: X on s0" in unlike.text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_no_case_outlives_its_run(cluster, tmp_path, number):
    pid_file = cluster.folder / "slow.pid"
    pid_file.unlink(missing_ok=True)
    arguments = cluster.arguments(tmp_path, "lab.slow", "--host", "a", "--host-timeout", "5")
    command = cluster.clcheck.command(*arguments)
    with subprocess.Popen(command, env=cluster.clcheck.environment) as run:
        pid = eventually(lambda: pid_file.exists() and pid_file.read_text())
        run.send_signal(number)
    assert run.returncode == (130 if number == signal.SIGINT else -number)
    eventually(lambda: not is_running(pid), 30)


def test_bad_flags_are_explained(cluster, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nobody = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        for flags, code, says in [
            (["--scheduler", ""], 2, "takes an address"),
            (["--in-process"], 2, "cannot go with --scheduler"),
            (["--host", "nobody"], 3, "there is no Dask worker 'nobody'. There are: a, b"),
            (["--host", "a", "--device", "none-such"], 3, "a: there is no device 'none-such'"),
            (["--scheduler", nobody, "--host-timeout", "2"], 3, "cannot reach the Dask scheduler"),
        ]:
            run = cluster.run(tmp_path, "lab.plain", *flags)
            assert (run.code, says in run.text) == (code, True), run.text
            assert "Traceback" not in run.text


def test_a_run_over_tls_that_loses_its_scheduler_can_be_resumed(cluster, tmp_path):
    need("openssl", shutil.which("openssl"))
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=lab"]
    subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True)
    env = {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True"}
    env["DASK_DISTRIBUTED__COMM__TLS__CA_FILE"] = str(certificate)
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        env[f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY"] = str(key)
        env[f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT"] = str(certificate)
    cases = ["lab.plain.n1", "lab.ends_the_scheduler"]
    with Cluster(tmp_path, "tls", env) as doomed:
        assert doomed.address.startswith("tls://")
        doomed.add("safe", LAB_SCHEDULER=str(doomed.processes["scheduler"].pid))
        run = doomed.run(tmp_path / "out", *cases)
    assert (run.code, run.statuses) == (3, {"lab.plain.n1": "pass"}), run.text
    assert "every host is lost" in run.text
    assert "Traceback" not in run.text
    run = cluster.run(tmp_path / "out", *cases, "--host", "a", "--resume")
    assert run.code == 0, run.text
    assert [host for host, *_ in marks(run, "lab")] == ["a", "safe"]


def test_dask_is_imported_only_on_request(clcheck):
    listing = clcheck("list", "native_kernel", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert listing.code == 0
    assert "clcheck.cli" in listing.text
    assert not re.search(r"\| +distributed$", listing.text, re.MULTILINE)
