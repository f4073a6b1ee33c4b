"""The interpreter against a host compiler, whose sanitizers also watch for undefined behaviour."""

import re
import shutil
import subprocess
from pathlib import Path

import attrs
import pytest

from clcheck_fuzz.generator import Target, generate
from clcheck_fuzz.language.operators import OPERATORS
from harness import need

# One work-item after another, in scalars. The drivers have to vouch for the rest.
BEYOND_C = ["vectors", "floats", "doubles", "exchanges", "atomics", "sub_groups"]
THEMES = ("integers", "integers", "control", "structs", "pointers", "mixed")
IN_C = {
    "<<": "shift_left({0}, {1})",
    ">>": "shift_right({0}, {1})",
    "as": "(({type}){0})",
    **{name: f"(({{type}}){OPERATORS[name].template})" for name in ("abs", "abs_diff", "upsample")},
}
MAIN = """
static void run{n}(void) {{
    {buffers}
    uint size[] = {{{sizes}, 1, 1, 1, 1}};
    for (int d = 0; d < 5; d++) local_size[d] = size[d], groups[d] = d ? 1 : {groups};
    for (group_id[0] = 0; group_id[0] < groups[0]; group_id[0]++)
        for (uint item = 0; item < size[0] * size[1] * size[2]; item++) {{
            for (uint d = 0, rest = item; d < 3; rest /= size[d++]) local_id[d] = rest % size[d];
            test_{n}({names});
        }}
    for (uint i = 0; i < sizeof out / sizeof *out; i++) printf("%u ", out[i]);
    puts("");
}}
#undef OUT
#undef LID
#undef SIZE
#undef GROUP
"""
C_TYPES = {1: "char", 2: "short", 4: "int", 8: "long"}


def as_c(n, sample):
    launch = sample.launch
    source = re.sub(r"\b(test|[SUcf]\d+)\b", rf"\1_{n}", launch.source)
    source = re.sub(r"convert_(\w+)_sat\(", r"convert_sat(\1, ", source)
    source = re.sub(
        r"(?m)(^ +|[{;] )([^;{}\n]+) >>= ([^;]+);", r"\1\2 = shift_right(\2, \3);", source
    )
    buffers = " ".join(
        f"{'u' * (data.dtype.kind == 'u')}{C_TYPES[data.itemsize]} {name}[] = "
        f"{{{', '.join(map(str, data.tolist()))}}};"
        for name, data in launch.buffers.items()
    )
    return source + MAIN.format(
        n=n,
        buffers=buffers,
        sizes=", ".join(map(str, launch.local_size)),
        groups=sample.program.groups,
        names=", ".join(launch.buffers),
    )


def run_on_host(folder, sources):
    need("gcc", shutil.which("gcc"))
    calls = " ".join(f"run{n}();" for n in range(len(sources)))
    (folder / "all.c").write_text("\n".join([*sources, f"int main(void) {{ {calls} }}"]))
    flags = ["-w", "-fsigned-char", "-fsanitize=undefined,address", "-fno-sanitize-recover=all"]
    header = Path(__file__).with_name("opencl_in_c.h")
    subprocess.run(["gcc", *flags, "-include", header, "all.c"], cwd=folder, check=True)
    environment = {"ASAN_OPTIONS": "detect_leaks=0"}
    return subprocess.run([folder / "a.out"], capture_output=True, text=True, env=environment)


@pytest.fixture
def samples(monkeypatch):
    for name, template in IN_C.items():
        monkeypatch.setitem(OPERATORS, name, attrs.evolve(OPERATORS[name], template=template))
    target = Target(frozenset(BEYOND_C))
    return lambda count: [generate(THEMES[n % len(THEMES)], n, target) for n in range(count)]


def test_the_host_gives_the_same_results_and_sees_nothing_undefined(tmp_path, samples):
    made = samples(24)
    run = run_on_host(tmp_path, [as_c(n, each) for n, each in enumerate(made)])
    assert (run.returncode, run.stderr) == (0, "")
    for line, sample in zip(run.stdout.splitlines(), made, strict=True):
        assert list(map(int, line.split())) == sample.expected["out"].tolist(), sample.launch.source


def test_the_sanitizers_would_see_a_missing_guard(tmp_path, samples):
    unguarded = as_c(0, samples(1)[0]).replace(" % 8u]", "]")
    run = run_on_host(tmp_path, [unguarded])
    assert run.returncode and "Sanitizer" in run.stderr
