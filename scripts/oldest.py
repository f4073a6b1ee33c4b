"""Prints the oldest release that the core and the plugins allow of each library, for pip."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

for member in (ROOT / "core", *sorted(ROOT.glob("plugins/*"))):
    project = tomllib.loads((member / "pyproject.toml").read_text())["project"]
    extras = project.get("optional-dependencies", {}).values()
    for requirement in (*project["dependencies"], *(each for extra in extras for each in extra)):
        if not requirement.startswith("clcheck"):
            print(requirement.replace(">=", "=="))
