"""What `--fuzz-without` names is in no program, by the text that the driver gets."""

import re

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clcheck_fuzz.generator import Target, generate
from clcheck_fuzz.language.operators import BUILT_INS
from clcheck_fuzz.themes import FEATURES, THEMES

VECTOR = r"(u?(char|short|int|long)|float|double)(2|3|4|8|16)\b"
SIGNS = {
    "branches": r"\bif \(",
    "loops": r"\b(for|while) \(",
    "switches": r"\bswitch \(",
    "jumps": r"\b(break|continue);|   return\b",  # a function's last line is indented by two
    "functions": r"\bf\d+\(",
    "barriers": r"\bbarrier\(",
    "unreached_barriers": r"LID >= in\[0u\]\) \{\s+barrier",
    "exchanges": r"(?m)(?<!&)\b[lg]\d+\[.*% SIZE\)?\]( = v\d+)?;\n *(barrier|\w+ v\d+ = [lg]\d)",
    "atomics": r"\batomic_",
    "arrays": r"\w [vwm]\d+\[\d+\]",
    "structs": r"\bstruct\b",
    "unions": r"\bunion\b",
    "pointers": r"\*(volatile |restrict )?[vpm]\d",
    "generic": r"generic",
    "constants": r"\bconstant\b",
    "volatile": r"\bvolatile\b",
    "restrict": r"\brestrict\b",
    "vectors": VECTOR,
    "vector_logic": r"\(!",  # a scalar has && and || too, but never this
    "narrow": r"char|short",
    "long": r"long|\dU?L\b",
    "built_ins": rf"\b({'|'.join(BUILT_INS)})\(",
    "floats": r"float",
    "doubles": r"double",
    "sub_groups": r"sub_group",
    "dimensions": r"\(\(uint\)get_\w+\((?!\d\))",  # the macros' dimensions have no suffix
    "unoptimized": r"opt-disable",
    **{name: rf"\b{name}\(" for name in BUILT_INS},
}


@pytest.fixture(autouse=True, scope="module")
def every_feature_is_drawn():
    """A leak is one feature's code in another, and a rare pair would take many programs to meet."""
    with pytest.MonkeyPatch.context() as patch:
        likely = {name: attrs.evolve(each, chance=1) for name, each in FEATURES.items()}
        patch.setattr("clcheck_fuzz.generator.draw.FEATURES", likely)
        yield


def signs(theme, name, target):
    launch = generate(theme, name, target).launch
    return {name for name, sign in SIGNS.items() if re.search(sign, launch.source + launch.options)}


def test_every_name_has_a_sign_that_shows():
    seen = set().union(*(signs("mixed", number, Target()) for number in range(60)))
    assert seen == {*FEATURES, *BUILT_INS}


@pytest.mark.parametrize("name", [*FEATURES, "min", "max", "rotate"])
def test_what_is_left_out_is_in_no_theme(name):
    target = Target({name})
    themes = [theme for theme in ("hash", "matrix", *["mixed"] * 8) if not target.lacks(theme)]
    assert not [each for each in enumerate(themes) if name in signs(*each[::-1], target)]


@settings(max_examples=60)
@given(
    st.sets(st.sampled_from(list(FEATURES))),
    st.sets(st.sampled_from(list(BUILT_INS))),
    st.sampled_from(list(THEMES)),
    st.integers(0, 999),
)
def test_any_names_can_be_left_out_together(features, built_ins, theme, number):
    target = Target(features | built_ins)
    shown = signs("mixed" if target.lacks(theme) else theme, number, target)
    assert not shown & (features | built_ins)
