"""`--subcase`."""

CASE = """
@case("parts")
def parts(rig):
    with rig.subcase("crashes"):
        rig.cl.finish()
        segfault()
    with rig.subcase("fails"):
        expect(False, "no")
    for outer in ("a", "b"):
        with rig.subcase(outer):
            for inner in ("1", "2"):
                with rig.subcase(inner):
                    rig.cl.finish()
                    expect(False, "as chosen")
"""


def test_the_others_neither_run_nor_count(given):
    clcheck = given(CASE)
    for label, wanted in {"b, 1": ["b, 1"], "a": ["a, 1", "a, 2"]}.items():
        result = clcheck.run("s", "--subcase", label).results["s.parts"]
        assert result.message.splitlines() == [f"{each}: as chosen" for each in wanted]
        assert "--subcase" in result.command


def test_an_unknown_label_is_an_error_that_names_the_known_ones(given):
    result = given(CASE).run("s", "--subcase", "c").results["s.parts"]
    assert (result.status, result.stack) == ("error", "")
    assert "crashes; fails; a" in result.message
