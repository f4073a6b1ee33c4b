"""Patterns over case ids: each is a shell-style glob or a dotted prefix."""

import fnmatch
import re
from collections.abc import Sequence


class Patterns:
    """Matches an id that any of the patterns matches, whole or up to a dot."""

    def __init__(self, patterns: Sequence[str]) -> None:
        patterns = [pattern.rstrip(".") for pattern in patterns]
        forms = [fnmatch.translate(form) for each in patterns for form in (each, f"{each}.*")]
        self._regex = re.compile("|".join(forms) or "(?!)")
        self._heads = [re.split(r"[*?\[]", pattern)[0] for pattern in patterns]

    def match(self, id: str) -> bool:
        """Whether the id matches."""
        return self._regex.match(id) is not None

    def may_match_under(self, family: str) -> bool:
        """False only if no id in the family can match, so that it need not be expanded."""
        prefix = f"{family}."
        return any(head.startswith(prefix) or prefix.startswith(head) for head in self._heads)
