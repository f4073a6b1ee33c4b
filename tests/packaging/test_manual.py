import re

from drivers import ROOT


def test_the_plugin_of_the_manual_passes(clcheck):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    source = "\n".join(["from clcheck import GL, gl_sharing", *blocks])
    run = clcheck.install("mine", source).run("mine", "--soft-sharing", "-j", 1)
    assert list(run.statuses.values()) == ["pass"] * 4, run.text


def test_each_bug_that_was_found_names_a_case(clcheck):
    named = re.findall(
        r"\| `([\w.-]+)`(?: ‡)? \| [^|]+ \|$", (ROOT / "docs/bugs.md").read_text(), re.M
    )
    assert len(named) > 100
    assert set(named) <= set(clcheck("list", "--level", "full").stdout.split())
