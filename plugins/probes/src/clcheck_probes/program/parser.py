"""From a `.cl` or `.program_test` file to its program, requirements and tests."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_args

import attrs

from . import syntax
from .arguments import Argument, Buffer, Output, Sampler, parse_input, parse_output
from .syntax import Entry, ParseError, Section, at_line
from .values import boolean, bounded, is_null, one_of, posix_pattern

MAX_TEST_BYTES = 1 << 30

Sizes = tuple[int, ...]


def _sizes(text: str) -> Sizes:
    words = text.split()
    if len(words) > 3:
        raise ParseError(f"expected at most three sizes, found {len(words)}")
    return tuple(bounded(word, "a size") for word in words)


def _or_null(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: None if is_null(text) else parse(text)


def _version(text: str) -> int:
    if not re.fullmatch("0|[1-9][0-9]", text):
        raise ParseError(f"write a version as two digits (12 for 1.2), not {syntax.quoted(text)}")
    return int(text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


@attrs.frozen
class Launch:
    """The keys of a [test], each with its parser. [config] gives their defaults."""

    kernel_name: Annotated[str | None, _or_null(str)] = None
    expect_test_fail: Annotated[bool, boolean] = False
    dimensions: Annotated[int, partial(bounded, what="dimensions", low=1, high=3)] = 1
    global_size: Annotated[Sizes, _sizes] = (1, 1, 1)
    # piglit's documentation says NULL, but its tester uses ones, and files rely on that.
    local_size: Annotated[Sizes | None, _or_null(_sizes)] = (1, 1, 1)
    global_offset: Annotated[Sizes | None, _or_null(_sizes)] = None
    name: Annotated[str, str] = ""


@attrs.frozen
class Config(Launch):
    """The keys of [config]."""

    clc_version_min: Annotated[int, _version] = 0
    clc_version_max: Annotated[int, _version] = 0
    platform_regex: Annotated[re.Pattern[str] | None, posix_pattern] = None
    device_regex: Annotated[re.Pattern[str] | None, posix_pattern] = None
    require_platform_extensions: Annotated[tuple[str, ...], _words] = ()
    require_device_extensions: Annotated[tuple[str, ...], _words] = ()
    require_device_features: Annotated[tuple[str, ...], _words] = ()
    need_image_support: Annotated[bool, boolean] = False
    build_options: Annotated[str, str] = ""
    expect_build_fail: Annotated[bool, boolean] = False

    def __attrs_post_init__(self) -> None:
        if 0 < self.clc_version_max < self.clc_version_min:
            raise ParseError("clc_version_max is below clc_version_min")
        if self.expect_build_fail and self.kernel_name:
            raise ParseError("a program with expect_build_fail cannot have a kernel_name")


@attrs.frozen
class KernelTest:
    line: int
    launch: Launch
    inputs: dict[int, Argument]
    outputs: dict[int, Output]


@attrs.frozen
class Code:
    content: bytes
    is_binary: bool = False


@attrs.frozen
class ProgramFile:
    path: Path
    config: Config
    code: Code
    tests: list[KernelTest]


_LAUNCH_KEYS = {key.name: get_args(key.type)[1] for key in attrs.fields(Launch)}
_CONFIG_KEYS = {key.name: get_args(key.type)[1] for key in attrs.fields(Config)}
_ARGUMENT_KEYS = {"arg_in": parse_input, "arg_out": parse_output}
_CODE_KEYS = ("program_source_file", "program_binary_file")
_SECTIONS = ("config", "test", *syntax.VERBATIM_SECTIONS)


def load(path: Path) -> ProgramFile:
    """Read and parse a file. Whatever it holds, the only exception is a `ParseError`."""
    return parse(syntax.read_bytes(path), path)


def parse(data: bytes, path: Path) -> ProgramFile:
    text = syntax.clean_text(data)
    is_source = path.suffix.lower() == ".cl"
    sections = syntax.comment_sections(text) if is_source else syntax.sections(text)
    codes = [(1, Code(text))] if is_source else []
    config = Config() if is_source and not sections else None
    tests = []
    for section in sections:
        with at_line(section.line):
            if section.name not in _SECTIONS:
                known = ", ".join(f"[{name}]" for name in _SECTIONS)
                raise ParseError(
                    f"unknown section {syntax.quoted(section.name)}; use one of {known}"
                )
            if section.name in syntax.VERBATIM_SECTIONS:
                content = b"\n".join(section.verbatim)
                codes.append((section.line, Code(content, section.name == "program binary")))
            elif section.name == "test":
                if config is None:
                    raise ParseError("[config] must come before the first [test]")
                tests.append(_test(section, config))
            elif config is None:
                config, code_entries = _config(section)
                # One more than is allowed is enough to report, and bounds what is read.
                codes += [(entry.line, _code_file(entry, path)) for entry in code_entries[:2]]
            else:
                raise ParseError("a second [config] section")
    if config is None:
        raise ParseError("there is no [config] section")
    return ProgramFile(path, config, _only_code(codes), tests)


def _config(section: Section) -> tuple[Config, list[Entry]]:
    """The settings, and the entries that name a file with the program."""
    settings, code_entries = _settings(section, _CONFIG_KEYS, _CODE_KEYS)
    return Config(**settings), code_entries


def _settings(
    section: Section, keys: Mapping[str, Callable[[str], Any]], other_keys: tuple[str, ...]
) -> tuple[dict[str, Any], list[Entry]]:
    """The parsed values of `keys`, and the entries of `other_keys` as they are."""
    settings, others = {}, []
    known = (*keys, *other_keys)
    for entry in section.entries:
        with at_line(entry.line):
            key = one_of(entry.key, known, f"[{section.name}] key")
            if key in settings:  # the lines of two tests, perhaps, of which one would be lost
                raise ParseError(f"a second {key} in this section; is a [test] line missing?")
            if key in keys:
                settings[key] = keys[key](entry.value)
            else:
                others.append(Entry(entry.line, key, entry.value))
    return settings, others


def _test(section: Section, config: Config) -> KernelTest:
    if config.expect_build_fail:
        raise ParseError("a program with expect_build_fail cannot have a [test]")
    settings, argument_entries = _settings(section, _LAUNCH_KEYS, tuple(_ARGUMENT_KEYS))
    defaults = {key: getattr(config, key) for key in _LAUNCH_KEYS if key != "name"}
    test = KernelTest(section.line, Launch(**defaults | settings), {}, {})
    for entry in argument_entries:
        with at_line(entry.line):
            _add_argument(test, entry)
    _check_launch(test.launch)
    arguments = (test.inputs | test.outputs).values()
    total = sum(each.data.nbytes for each in arguments if not isinstance(each, Sampler))
    if total > MAX_TEST_BYTES:
        raise ParseError(
            f"the arguments are beyond the limit of {MAX_TEST_BYTES >> 30} GiB for a test"
        )
    return test


def _add_argument(test: KernelTest, entry: Entry) -> None:
    index, argument = _ARGUMENT_KEYS[entry.key](entry.value)
    arguments: dict[int, Any] = test.inputs if entry.key == "arg_in" else test.outputs
    if index in arguments:
        raise ParseError(f"a second {entry.key} with index {index}")
    arguments[index] = argument
    if index in test.inputs and index in test.outputs:
        before, after = test.inputs[index], test.outputs[index]
        if not (isinstance(before, Buffer) and isinstance(after, Buffer)) or before.data.is_null:
            raise ParseError(
                f"argument {index} is both in and out, so it must be a buffer with data"
            )
        if before.data.nbytes != after.data.nbytes:
            raise ParseError(
                f"argument {index} has {before.data.nbytes} bytes in arg_in "
                f"and {after.data.nbytes} in arg_out"
            )


def _check_launch(launch: Launch) -> None:
    if not launch.kernel_name:
        raise ParseError("neither this [test] nor [config] has a kernel_name")
    for key, least in (("global_size", 1), ("local_size", 1), ("global_offset", 0)):
        sizes = getattr(launch, key)
        if sizes and (len(sizes) < launch.dimensions or min(sizes[: launch.dimensions]) < least):
            raise ParseError(f"{key} needs a number of at least {least} for each dimension")


def _code_file(entry: Entry, beside: Path) -> Code:
    with at_line(entry.line):
        content = syntax.read_bytes(beside.parent / entry.value.strip('"'))
    if entry.key == "program_binary_file":
        return Code(content, is_binary=True)
    try:
        return Code(syntax.clean_text(content))
    except ParseError as error:
        raise ParseError(error.located(Path(entry.value)), entry.line) from None


def _only_code(codes: list[tuple[int, Code]]) -> Code:
    if not codes:
        raise ParseError(f"there is no program: add a [program source] section or {_CODE_KEYS[0]}")
    line, code = codes[-1]
    if len(codes) > 1:
        raise ParseError("a second program; a file has only one", line)
    if not code.content.strip():
        raise ParseError("the program is empty", line)
    return code
