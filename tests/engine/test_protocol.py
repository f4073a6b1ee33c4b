"""What passes between a worker and the main process arrives whole."""

import dataclasses

import pytest

from clcheck import Result, Status
from clcheck.engine.worker.protocol import frame, take_messages


@pytest.mark.parametrize("field", [each.name for each in dataclasses.fields(Result)])
def test_no_field_of_a_result_is_lost_on_the_way(field):
    result = dataclasses.replace(Result("a", Status.PASS), **{field: "changed"})
    assert list(take_messages(bytearray(frame(result)))) == [result]
