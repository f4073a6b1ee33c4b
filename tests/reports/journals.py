"""Results folders that are written straight through the journal, for tests that need no driver."""

from contextlib import closing

from clcheck import Result, Status, Verdict
from clcheck.results.journal import Journal
from clcheck.results.records import Ending, Header, Suite

ENDED = Ending(1.5)


def suite(name="GPU", extensions=("cl_khr_fp64",), **properties):
    facts = {name.replace("_", "."): value for name, value in properties.items()}
    return Suite(name, {"device": name, "driver.version": "1.0"} | facts, list(extensions))


def result(id, status="pass", message="", **more):
    status = Status(status)
    verdict = Verdict.UNEXPECTED if status.went_wrong else Verdict.OK
    return Result(id, status, message, **{"verdict": verdict} | more)


def write_run(folder, results, ending=ENDED, **header):
    """Results that name no device are the first one's. Without an ending it was cut off."""
    results = list(results)
    defaults = {
        "started": "2025-01-01T00:00:00+00:00",
        "seed": 0,
        "settings": {},
        "selection": {"patterns": [], "exclude": []},
        "plugins": {"clcheck": "0.1.0"},
        "suites": [suite()],
        "planned": len(results),
    }
    with closing(Journal(folder)) as journal:
        journal.start(Header(**defaults | header))
        for each in results:
            each.device = each.device or journal.run.header.suites[0].name
            journal.append(each)
        if ending:
            journal.append(ending)
    return folder


def contents(folder):
    """Every file under a folder."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
