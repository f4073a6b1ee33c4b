"""`--bisect`: only a failure of the driver is a bad commit."""

import pytest

from harness import library

pytestmark = pytest.mark.slow

GOOD, BAD, SKIP, ABORT = 0, 1, 125, 128


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("good.n0 bad.skips --baseline known.csv", GOOD),  # without a bug that comes later
        ("bad.fails bad.raises", BAD),
        ("flow.kills_device good.n1 -j 1", BAD),
        ("bad.skips", SKIP),
        ("good.n0 bad.raises", SKIP),
        ("good --icd missing.so", SKIP),
        ("good --icd known.csv", SKIP),
        ("good --flags-file missing_icd.toml", SKIP),
        ("good --no-such-flag", ABORT),
        ("no.such.case", ABORT),
        ("good --baseline missing.toml", ABORT),
    ],
)
def test_the_exit_code(clcheck, words, code):
    (clcheck.folder / "known.csv").write_text("good.n0,Fail\n")
    (clcheck.folder / "missing_icd.toml").write_text('icd = "missing.so"\n')
    driver = [] if "icd" in words else ["--icd", library("embedded")]
    run = clcheck("run", "--bisect", *words.split(), *driver)
    assert run.code == code and "Traceback" not in run.text.removeprefix(run.stdout), run.text


def test_it_has_to_be_typed(clcheck):
    (clcheck.folder / "clcheck.toml").write_text("bisect = true\n")
    run = clcheck("run", "good")
    assert run.code == 2 and "type it" in run.text
