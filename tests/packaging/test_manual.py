import re

from clcheck.results.baseline import parse_bugs
from drivers import ROOT

CASE_OF_A_ROW = r"\| `([\w.-]+)`(?: ‡)? \| [^|]+ \|$"


def test_the_plugin_of_the_manual_passes(clcheck):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    source = "\n".join(["from clcheck import GL, gl_sharing", *blocks])
    run = clcheck.install("mine", source).run("mine", "--soft-sharing", "-j", 1)
    assert list(run.statuses.values()) == ["pass"] * 4, run.text


def test_each_bug_that_was_found_names_a_case(clcheck):
    named = re.findall(CASE_OF_A_ROW, (ROOT / "docs/bugs.md").read_text(), re.M)
    assert len(named) > 100
    assert set(named) <= set(clcheck("list", "--level", "full").stdout.split())


def test_each_bug_that_was_found_is_in_its_drivers_baseline():
    """But for those that need another set-up than the baseline's, which the row gives."""
    sections = (ROOT / "docs/bugs.md").read_text().split("\n## ")[1:]
    assert len(sections) == 5
    for section in sections:
        files = ROOT.glob(f"baselines/{re.match('[A-Za-z]+', section)[0].lower()}-*.toml")
        bugs = [bug for path in files for bug in parse_bugs(path.read_text(), path)]
        rows = [row for row in section.splitlines() if not re.search("POCL_DEVICES|Zen 4", row)]
        for id in re.findall(CASE_OF_A_ROW, "\n".join(rows), re.M):
            assert any(bug.symptoms_of(id) for bug in bugs), id
