"""The preprocessor's build options: -D and -I."""

from pathlib import Path
from tempfile import TemporaryDirectory

from clcheck import Rig, Skip

from .common import family, left_open
from .probes import Probe, evaluate, expect_probes, judge, program_text

_SECTION = "API#preprocessor-options"
# The options, an expression, and its value.
_DEFINITIONS = {
    "negative": ("-D NEGATIVE=-5", "NEGATIVE", -5),
    "empty": ("-D EMPTY=", "EMPTY 3 EMPTY", 3),
    "operators": ("-D OPERATORS=(1<<4|3)*2", "OPERATORS", 38),
    "equals_sign": ("-D EQUALS=2==2", "EQUALS", 1),
    "comma": ("-D COMMA=max(3,4)", "COMMA", 4),
    "float": ("-D REAL=1.5e+1f", "REAL", 15),
    "type": ("-D KIND=short4", "sizeof(KIND)", 8),
    "later_macro": ("-D EARLY=LATE+1 -D LATE=8", "EARLY", 9),
    "like_an_option": ("-D INCLUDE=-Ione -D Ione=one -D QUIET=-w -D w=2", "INCLUDE QUIET", -3),
}


@family.case("options.define.forms", section=_SECTION)
def defines(rig: Rig) -> None:
    """The text after = in -D is the macro's definition, whatever its tokens."""
    options = " ".join(option for option, _, _ in _DEFINITIONS.values())
    probes = [
        Probe(name, expression, value, shown=f"{expression}, with {option}")
        for name, (option, expression, value) in _DEFINITIONS.items()
    ]
    expect_probes(rig, probes, options)


@family.case("options.define.long", level="full", section=_SECTION)
def defines_much(rig: Rig) -> None:
    """The options have no greatest length: here 1000 macros, and one of 4000 characters."""
    options = [f"-D MACRO_{n}={n}" for n in range(1000)] + ["-D SUM=" + "+1000000" * 500]
    many = Probe("many", "+".join(f"MACRO_{n}" for n in range(0, 1000, 9)), 55944)
    expect_probes(rig, [many, Probe("long", "SUM", 5 * 10**8)], " ".join(options))


@family.case("options.define.literals", level="full", section=_SECTION)
def keeps_quotes(rig: Rig) -> None:
    """Quotes in a definition stay. Anything else is a warning: quoting is not specified."""
    probes = [Probe("character", "LETTER", ord("a")), Probe("string", "sizeof(WORD)", 5)]
    with left_open(rig, "-D does not keep quotes"):
        expect_probes(rig, probes, "-D LETTER='a' -D WORD=\"word\"")


def _folder(rig: Rig, name: str, headers: dict[str, str]) -> Path:
    """A folder of headers that lasts as long as the case."""
    temporary = TemporaryDirectory(prefix="clcheck-")
    rig.call.defer(temporary.cleanup)
    if " " in temporary.name:
        raise Skip("needs a temporary folder without a space in its path")
    folder = Path(temporary.name, name)
    for path, text in headers.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"{text}\n")
    return folder


def _expect_included(rig: Rig, name: str, option: str) -> None:
    folder = _folder(rig, name, {"answer.h": "#define ANSWER 40"})
    probe = Probe("the header's macro", "ANSWER + MORE", 42, outside='#include "answer.h"')
    expect_probes(rig, [probe], f"{option.format(folder)} -D MORE=2")


_QUOTED_FOLDERS = {"quoted": "plain", "quoted_with_spaces": "with  some spaces"}


@family.case("options.include.{form}", form=_QUOTED_FOLDERS, section=_SECTION)
def includes(rig: Rig, form: str) -> None:
    """The folder of -I may be in double quotes; the options after it still count."""
    _expect_included(rig, _QUOTED_FOLDERS[form], '-I "{}"')


@family.case("options.include.attached", level="full", section=_SECTION)
def includes_without_a_space(rig: Rig) -> None:
    """The folder may follow -I without a space. Anything else is a warning."""
    with left_open(rig, "-I needs a space before its folder"):
        _expect_included(rig, "plain", "-I{}/")


@family.case("options.include.nested", section=_SECTION)
def includes_deeply(rig: Rig) -> None:
    """Several folders are searched, for either form of #include and to C99's depth of 15."""
    chain = {f"deep/{n}.h": f'#include "deep/{n + 1}.h"\n+ {n}' for n in range(1, 15)}
    first = _folder(rig, "first", chain | {"deep/15.h": "15"})
    headers = {"angle.h": "#define ANGLE 3", "named.h": "#define NAMED 4"}
    second = _folder(rig, "a-Db-Ic-w=1", headers)  # a name that looks like options
    probes = [
        Probe("depth", "sum", 120, 'int sum =\n#include "deep/1.h"\n;'),
        Probe("angle brackets", "ANGLE", 3, outside="#include <angle.h>"),
        Probe("computed", "NAMED", 4, outside='#define HEADER "named.h"\n#include HEADER'),
    ]
    expect_probes(rig, probes, f"-I {first} -I {second}")


@family.case("options.include.changed", section=_SECTION)
def reads_the_header_again(rig: Rig) -> None:
    """A build sees what a header holds now, though source and options are as they were."""
    folder = _folder(rig, "plain", {"answer.h": ""})
    for answer in (1, 2):
        (folder / "answer.h").write_text(f"#define ANSWER {answer}\n")
        probes = [Probe(f"build {answer}", "ANSWER", answer, outside='#include "answer.h"')]
        program = rig.cl.build(program_text(probes), f"-I {folder}", cache=False)
        judge(probes, evaluate(rig, program, 1))
