from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clcheck.results.patterns import Patterns

NAMES = st.lists(st.text("ab", min_size=1, max_size=2), min_size=1, max_size=3).map(".".join)


@pytest.mark.parametrize(
    "pattern, matches",
    [("a", True), ("a.bc", True), ("a.b", False), ("*.d", True), ("a.b?", True), ("bc", False)],
)
def test_a_pattern_is_a_glob_or_a_dotted_prefix(pattern, matches):
    assert Patterns([pattern]).match("a.bc.d") is matches


@given(NAMES, NAMES, st.text("ab.*?[]", max_size=6))
def test_no_family_with_a_match_is_passed_over(family, rest, pattern):
    patterns = Patterns([pattern])
    assert patterns.may_match_under(family) or not patterns.match(f"{family}.{rest}")


@given(st.lists(NAMES | st.text("ab.*?", min_size=1, max_size=4), max_size=4), NAMES)
def test_ids_and_globs_in_one_list_match_as_each_would_alone(patterns, id):
    forms = [each.rstrip(".") + tail for each in patterns for tail in ("", ".*")]
    assert Patterns(patterns).match(id) is any(fnmatchcase(id, form) for form in forms)
