"""Each area that splits a refused program still reports a refusal that no part explains."""

import pytest

from clcheck import CL

CASES = [
    "language.atomics.atomic.add.int",
    "language.barriers.alone.uniform_goto.barrier_inside",
    "language.compiler.advertised.cl_khr_fp64",
    "language.memory.pointer.arithmetic.constant",
    "language.operators.select.int",
    "language.work_groups.arithmetic.add",
]


def first_build_of_a_context_is_refused(api):
    answers = []

    @api.wraps("clCreateContext")
    def create(inner, *arguments):
        answers[:] = [CL.BUILD_PROGRAM_FAILURE]
        return inner(*arguments)

    @api.wraps("clBuildProgram")
    def build(inner, *arguments):
        return answers.pop() if answers else inner(*arguments)


@pytest.mark.slow
def test_a_refusal_that_no_part_explains_fails_the_case(clcheck):
    run = clcheck.run(*CASES, "-j", 1, driver="intel", fault=first_build_of_a_context_is_refused)
    assert run.statuses == dict.fromkeys(CASES, "fail"), run.text
    for result in run.results.values():
        (symptom,) = result.fingerprint
        assert symptom.endswith("a program is refused whose parts all build"), result.id
