"""Shrinks a failing program on its tree.

The interpreter gives each candidate its own answer, or refuses it before it costs a build. So a
change need not keep what the program computes, and the result is as well defined as the first.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from ..language import tree
from ..language.interpreter import Interpreter
from ..language.memory import Undefined
from ..language.scopes import check_scopes
from ..sample import Sample
from . import declarations, edits
from .edits import Edits


class _OutOfBudget(Exception):
    pass


def reduce(
    sample: Sample, fails: Callable[[Sample], bool], is_spent: Callable[[], bool]
) -> list[Sample]:
    """The sample, and each smaller one that `fails` too, until none does or the budget is spent."""
    reducer = _Reducer(sample, fails, is_spent)
    with suppress(_OutOfBudget):
        reducer.run()
    return reducer.steps


class _Reducer:
    """A pass collects edits of the nodes of one program, its base."""

    def __init__(
        self, sample: Sample, fails: Callable[[Sample], bool], is_spent: Callable[[], bool]
    ) -> None:
        self.steps = [sample]
        self._fails, self._is_spent = fails, is_spent
        self._answers = {_key(sample): True}
        self._begin_pass()

    def run(self) -> None:
        """The passes that take out the most for each build come first."""
        self._outputs()
        passes = (
            self._statements,
            self._launch,
            self._nesting,
            self._declarations,
            self._expressions,
            self._variables,
        )
        count = 0
        while count < (count := len(self.steps)):
            for each in passes:
                self._begin_pass()
                each()

    @property
    def _program(self) -> tree.Program:
        return self.steps[-1].program

    def _begin_pass(self) -> None:
        self._base, self._prunes = self._program, False
        self._edits: Edits = {}
        self._seen = Interpreter(self._base, keeps_values=True).seen

    def _try(self, program: tree.Program) -> bool:
        """Whether it still fails. If so, it is the latest step."""
        try:
            check_scopes(program)
            sample = Sample.of(program)
        except Undefined:
            return False
        if (key := _key(sample)) in self._answers:
            return key == _key(self.steps[-1])
        if not any(map(edits.is_output, tree.walk(program))):
            return False
        if self._is_spent():
            raise _OutOfBudget
        self._answers[key] = self._fails(sample)
        self.steps += [sample] * self._answers[key]
        return self._answers[key]

    def _try_edits(self, more: Edits) -> bool:
        program = edits.applied(self._base, self._edits | more, self._seen)
        if is_kept := self._try(edits.without_dead_code(program) if self._prunes else program):
            self._edits |= more
        return is_kept

    def _bisect(
        self,
        nodes: Sequence[tree.Node],
        edit: Callable[[tree.Node], tree.Node | tree.Block],
        below: Callable[[tree.Node], Sequence[tree.Node]] = lambda node: (),
    ) -> None:
        """Edit as many of the nodes as can be; then the same for what is below each of the rest."""
        if not nodes or self._try_edits({node: edit(node) for node in nodes}):
            return
        if len(nodes) == 1:
            self._bisect(below(nodes[0]), edit, below)
        else:  # the later half first, since it may be all that uses the earlier
            self._bisect(nodes[len(nodes) // 2 :], edit, below)
            self._bisect(nodes[: len(nodes) // 2], edit, below)

    def _first_of(self, programs: Iterable[tree.Program]) -> None:
        any(map(self._try, programs))

    # The passes

    def _outputs(self) -> None:
        """One output is mostly enough, and most of the program does not feed it."""
        self._prunes = True
        if self._try_edits({}):
            self._bisect(list(filter(edits.is_output, tree.walk(self._base))), lambda node: ())

    def _statements(self) -> None:
        self._try(edits.without_dead_code(self._base))
        self._begin_pass()
        functions = {function.name: function.body for function in self._base.functions}

        def below(node: tree.Node) -> Sequence[tree.Node]:
            if isinstance(node, tree.Call):
                return functions.pop(node.function, ())
            return [each for each in tree.children(node) if isinstance(each, tree.Statement)]

        self._bisect(self._base.body, lambda node: (), below)

    def _launch(self) -> None:
        self._first_of(edits.smaller_launches(self._program))
        self._first_of(edits.plainer_builds(self._program))

    def _nesting(self) -> None:
        for node in tree.walk(self._base):
            any(self._try_edits({node: block}) for block in edits.contents(node, self._base))

    def _declarations(self) -> None:
        for simplified in (
            declarations.without_unused_parameters,
            declarations.without_unused_members,
            declarations.without_qualifiers,
        ):
            self._try(simplified(self._program))

    def _expressions(self) -> None:
        observed = {node.value for node in tree.walk(self._base) if isinstance(node, tree.Observe)}

        def below(node: tree.Node) -> Sequence[tree.Node]:
            """It cannot be a constant, but one of its operands may do in its place."""
            assert isinstance(node, tree.Expression)
            for operand, stand_in in edits.operands(node, any_type=node in observed):
                if self._try_edits({node: stand_in}):
                    observed.update([operand] * (node in observed))
                    return below(operand)
            return edits.variable_parts(node)

        self._bisect(
            edits.variable_parts(self._base), lambda node: edits.constant(node, self._seen), below
        )
        self._try(edits.without_dead_code(self._program))

    def _variables(self) -> None:
        for node in tree.walk(self._base):
            if isinstance(node, tree.Declare) and (inlined := edits.inlined(node, self._base)):
                self._try_edits(inlined)


def _key(sample: Sample) -> object:
    launch = sample.launch
    return launch.source, launch.options, launch.global_size, launch.local_size
