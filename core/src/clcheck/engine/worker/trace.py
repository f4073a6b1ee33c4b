"""Built-in plugin: `--trace`."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from clcheck.cl.api import Api, Entry, Made
from clcheck.cl.constants import name_of
from clcheck.cl.registry import ERROR_CODE, EXECUTION_STATUS
from clcheck.cl.signatures import Signature
from clcheck.config import Config, Options
from clcheck.hookspecs import hookimpl

_FIRST_ENUMERANT = 0x900
_STATUSES = ("execution_status", "command_exec_callback_type")  # their C type is a plain cl_int


def clcheck_options(options: Options) -> None:
    options.add(
        "--trace",
        action="store_true",
        affects_results=False,
        help="log each raw call, with its arguments and result, in the case's output",
    )


@hookimpl(trylast=True)
def clcheck_wrap_api(api: Api, config: Config) -> None:
    if config.option.trace:
        api.wraps_all(partial(_traced, api))


def _traced(api: Api, name: str, inner: Entry, *arguments: int) -> Any:
    signature = api.signatures[name]
    # In two writes, so that the log of a crash ends with the call that crashed.
    os.write(2, f"{name}({', '.join(_shown(signature, arguments))})".encode())
    answer = inner(*arguments)
    if isinstance(answer, Made):
        result = f" = {answer.handle:#x}, {name_of(answer.code, ERROR_CODE)}"
    elif signature.gives_code:
        result = f" = {name_of(answer, ERROR_CODE)}"
    else:
        result = "" if answer is None else f" = {_value(answer, signature.result)}"
    os.write(2, f"{result}\n".encode())
    return answer


def _shown(signature: Signature, arguments: Sequence[int]) -> list[str]:
    if not signature.types:
        return [str(value) if value < _FIRST_ENUMERANT else hex(value) for value in arguments]
    shown: list[str] = []
    for name, type, value in zip(signature.names, signature.types, arguments, strict=True):
        text = _value(value, EXECUTION_STATUS if name in _STATUSES else type)
        is_the_subject = not shown and text.startswith("0x") and not type.endswith("*")
        shown.append(text if is_the_subject else f"{name}={text}")
    return shown


def _value(value: int | float, group: str) -> str:
    return name_of(value, group) if isinstance(value, int) else str(value)
