import re

import bugs_page
from drivers import ROOT


def test_the_plugin_of_the_manual_passes(clcheck):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    source = "\n".join(["from clcheck import GL, gl_sharing", *blocks])
    run = clcheck.install("mine", source).run("mine", "--soft-sharing", "-j", 1)
    assert list(run.statuses.values()) == ["pass"] * 4, run.text


def test_the_page_of_bugs_is_that_of_the_baselines():
    assert bugs_page.PAGE.read_text() == bugs_page.page(), "run scripts/bugs_page.py"


def test_every_link_within_the_project_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    lost = []
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^\s)#]*)#?([^\s)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                lost.append(f"{page.name}: {path}#{anchor}")
    assert not lost
