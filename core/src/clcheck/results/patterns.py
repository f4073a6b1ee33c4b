"""Patterns over case ids: each is a shell-style glob or a dotted prefix."""

import fnmatch
import re
from collections.abc import Sequence


class Patterns:
    """Matches an id that any of the patterns matches, whole or up to a dot."""

    def __init__(self, patterns: Sequence[str]) -> None:
        patterns = [pattern.rstrip(".") for pattern in patterns]
        self._heads = [re.split(r"[*?\[]", pattern)[0] for pattern in patterns]
        # Kept out of the regex, which is slow to compile and to match for a list of thousands.
        self._plain = {
            each for each, head in zip(patterns, self._heads, strict=True) if each == head
        }
        globs = (pattern for pattern in patterns if pattern not in self._plain)
        forms = [fnmatch.translate(form) for each in globs for form in (each, f"{each}.*")]
        self._regex = re.compile("|".join(forms) or "(?!)")

    def match(self, id: str) -> bool:
        """Whether the id matches."""
        prefix = id if self._plain else ""
        while prefix and prefix not in self._plain:
            prefix = prefix.rpartition(".")[0]
        return bool(prefix or self._regex.match(id))

    def may_match_under(self, family: str) -> bool:
        """False only if no id in the family can match, so that it need not be expanded."""
        prefix = f"{family}."
        return any(head.startswith(prefix) or prefix.startswith(head) for head in self._heads)
