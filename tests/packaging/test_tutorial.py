import re

from drivers import ROOT


def test_the_plugin_of_the_manual_passes(clcheck):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    source = "\n".join(["from clcheck import GL, gl_sharing", *blocks])
    run = clcheck.install("mine", source).run("mine", "--soft-sharing", "-j", 1)
    assert list(run.statuses.values()) == ["pass"] * 4, run.text
