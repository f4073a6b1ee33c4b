"""What goes with a failure: its last calls, its programs and its native stack."""

from collections.abc import Mapping

import attrs

from clcheck.cl.api import Api
from clcheck.cl.decoding import Decoder
from clcheck.cl.signatures import Signature
from clcheck.engine.worker.logbook import Logbook
from clcheck.results.result import Result

_MOST_CALLS = 20
_MOST_DECODED = 60  # the earlier ones tell which numbers are handles
_MOST_PROGRAMS = 8
_PROGRAM = "program-{}.cl"


@attrs.define
class Evidence:
    """`programs` are the contents of files, in the order of their use."""

    calls: str = ""
    programs: list[bytes] = attrs.Factory(list)
    native_stack: str = ""
    frame: str = ""

    @classmethod
    def in_logbook(cls, logbook: Logbook, api: Api | None = None) -> "Evidence":
        """With `api`, in the worker, for a failure. Without, after its death."""
        return cls(_calls(logbook, api), programs_in(logbook))

    @classmethod
    def in_result(cls, result: Result) -> "Evidence":
        """What `add_to` has put there."""
        names = (_PROGRAM.format(number + 1) for number in range(_MOST_PROGRAMS))
        programs = [result.files[name] for name in names if name in result.files]
        return cls(result.calls, programs, result.native_stack, result.frame)

    def add(self, later: "Evidence") -> None:
        """The first failure has the most to tell, unless a later one is a death."""
        if not self.calls or (later.native_stack and not self.native_stack):
            self.calls, self.native_stack, self.frame = later.calls, later.native_stack, later.frame
        new = later.programs[-1:] if self.programs else later.programs
        self.programs = list(dict.fromkeys([*self.programs, *new]))[:_MOST_PROGRAMS]

    def add_to(self, result: Result) -> None:
        """The case's own attachments keep their names, and stay last."""
        result.calls, result.native_stack, result.frame = self.calls, self.native_stack, self.frame
        files = {_PROGRAM.format(number): data for number, data in enumerate(self.programs, 1)}
        result.files = files | result.files


def programs_in(logbook: Logbook) -> list[bytes]:
    """As files, each once, with the last used last."""
    newest_first = reversed(logbook.programs.read().values())
    return [_file(*each) for each in dict.fromkeys(newest_first)][::-1]


def _file(source: bytes, options: bytes) -> bytes:
    words = b" ".join(options.splitlines()) or b"(none)"
    # A backslash at the end would draw the source's first line into the comment.
    return b"// Build options: %s%s\n%s" % (words, b" //" * words.endswith(b"\\"), source)


def _calls(logbook: Logbook, api: Api | None) -> str:
    calls, answers = list(logbook.calls.read().items()), logbook.answers.read()
    if api:
        # The releases on the way out of a failed sub-case would push the telling calls out.
        last = max((number for number, (*_, unwinding) in calls if not unwinding), default=None)
        calls = [(number, call) for number, call in calls if last is None or number <= last]
    table = api or Api(lambda name: 0)
    decoder, lines = Decoder(table.registry), []
    for number, (name, arguments, memory, _) in calls[-_MOST_DECODED:]:
        signature = _fitting(table.signatures, name, len(arguments))
        try:
            line, end = decoder.call(name, signature, arguments, memory), " did not return"
            if number in answers:
                end = decoder.answer(signature, arguments, *answers[number])
        except Exception as error:  # an odd declaration must not cost the result
            line, end = name, f" cannot be decoded: {error!r}"
        lines.append(line + end)
    return "\n".join(lines[-_MOST_CALLS:])


def _fitting(signatures: Mapping[str, Signature], name: str, count: int) -> Signature | None:
    """The main process knows only Khronos's declarations, and a plugin may have others."""
    signature = signatures.get(name)
    return signature if signature and len(signature.letters) == count else None
