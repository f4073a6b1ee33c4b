"""The HTML report in headless Chromium, from a file and from a server with Jenkins' policy."""

import base64
import functools
import http.server
import io
import math
import re
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from clcheck import Measure, Run, Verdict
from clcheck.kit.images import Allowed
from clcheck.report.html.page import render
from clcheck.results.records import Ending
from clcheck.results.result import Harm
from clcheck_gl_images.pictures import attach_pictures
from harness import need
from reports.journals import result, suite, write_run

JENKINS = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)
MARKUP = (
    "</script></pre></details></title><!--<script>document.title='got in'</script>"
    "\"'><img class=intruder src=x onerror=alert(1)>&amp;{{ 7 * 7 }}"
)
NOISY_DRIVER = f"""
import os
from clcheck import Family, expect

family = Family("acme")

@family.case("{{name}}", name=["fails", "passes"])
def noisy(rig, name):
    os.write(2, {MARKUP!r}.encode() + b"\\x1b[31m\\xff\\0")
    expect(name == "passes", {MARKUP!r})

def clcheck_families():
    yield family
"""


def page(folder):
    path = folder / "report.html"
    path.write_text("<!doctype html>" + "".join(render(Run.load(folder), folder)), "utf-8")
    return path


def png(pixels, legend=""):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Description", legend)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", pnginfo=texts)
    return file.getvalue()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    pictures = dict.fromkeys(["expected.png", "got.png", "difference.png"], PIXEL)
    results = [
        result("images.2d.rgba16", cell=("Images", "2d", "rgba16"), rule="GL sees what CL wrote."),
        result(
            "images.2d.rgba8",
            "fail",
            "3 texels differ",
            cell=("Images", "2d", "rgba8"),
            rule="CL sees what GL wrote.",
            output="the driver's log",
            command="clcheck run images.2d.rgba8 --seed 0",
            files=pictures,
        ),
        result("images.2d.rgba8_again", cell=("Images", "2d", "rgba8")),
        result("images.3d.rgba8", "skip", "needs 3D images", cell=("Images", "3d", "rgba8")),
        result("math.cos", measures=(Measure("worst error", 1, 4, "ulp"),), output="a quiet word"),
        result("math.sin", measures=(Measure("worst error", 3, 4, "ulp", "0x1p-3"),)),
        result("math.tan", "crash", "SIGSEGV", verdict=Verdict.KNOWN, remark="expected: bug 12"),
        result("math.cos", "warn", "suspicious", device="CPU"),
    ]
    folder = tmp_path_factory.mktemp("report")
    return page(write_run(folder, results, suites=[suite(), suite("CPU")]))


class Browser(webdriver.Chrome):
    def show(self, address):
        self.get("about:blank")
        self.get_log("browser")
        self.get(address.as_uri() if isinstance(address, Path) else address)

    def one(self, selector):
        return self.find_element("css selector", selector)

    def all(self, selector):
        return self.find_elements("css selector", selector)

    def texts(self, selector):
        """Of the elements that can be seen."""
        return [text for element in self.all(selector) if (text := element.text)]

    def shows(self, selector, texts):
        return WebDriverWait(self, 20, 0.05).until(lambda _: self.texts(selector) == texts)

    def search(self, text):
        self.one("nav input").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)


@pytest.fixture(scope="module")
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    need("chromium", binary and driver)
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,900"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with Browser(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@contextmanager
def served(path, policy):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Content-Security-Policy", policy)
            super().end_headers()

    handler = functools.partial(Handler, directory=path.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{path.name}"
        finally:
            server.shutdown()


def picture_widths(browser):
    script = """const images = [...document.querySelectorAll('#bad img')];
    await Promise.allSettled(images.map(image => (image.loading = 'eager', image.decode())));
    return images.map(image => image.naturalWidth)"""
    return browser.execute_script(script)


def reads_well(browser):
    assert browser.one("h1").text == "1 failing on GPU, CPU"
    assert [title.split()[0] for title in browser.texts("h2")][:2] == ["Summary", "Failures"]
    assert browser.texts("#summary td:first-child") == ["images.2d", "images.3d", "math", "math"]
    failure = browser.one("#bad").text
    for said in ("3 texels differ", "CL sees what GL wrote.", "the driver's log", "--seed 0"):
        assert said in failure
    assert browser.texts("#matrices [scope=col]") == ["rgba8", "rgba16"]
    assert browser.texts("#matrices td") == ["✗", "✓", "\N{EN DASH}"]
    cells = browser.all("#matrices td[class]")
    assert len({cell.value_of_css_property("background-color") for cell in cells}) == 3
    assert browser.texts("#measures td:nth-child(6)") == ["75%", "25%"]
    assert "needs 3D images" in browser.one("#skips").text


def test_the_file_alone_has_everything(browser, report, tmp_path):
    browser.show(Path(shutil.copy(report, tmp_path)))
    reads_well(browser)
    assert picture_widths(browser) == [1, 1, 1]
    assert browser.texts("#bad figcaption") == ["expected", "got", "difference"]
    assert browser.texts(".unstyled") == []
    assert browser.get_log("browser") == []


def test_search_and_filters(browser, report):
    browser.show(report)
    for text, ids in {
        "RGBA8 2d": ["images.2d.rgba8", "images.2d.rgba8_again"],
        "what cl wrote gl": ["images.2d.rgba8", "images.2d.rgba16"],
        "driver's log": ["images.2d.rgba8"],
        "quiet": ["math.cos"],
        "bug 12": ["math.tan"],
        "no such thing": [],
        "math": ["math.tan", "math.cos", "math.cos", "math.sin"],
    }.items():
        browser.search(text)
        assert browser.texts("#cases .id") == ids
    assert browser.texts("h2") == ["Cases 4 of 8"]
    browser.one("nav [value=pass]").click()
    browser.one("nav [value=warn]").click()
    assert browser.texts("#cases .badge") == ["WARN", "PASS", "PASS"]
    browser.one("nav option[value='0']").click()
    browser.show(browser.current_url)  # the address holds the whole state
    assert browser.texts("#cases .id") == ["math.cos", "math.sin"]
    browser.one("#cases summary").click()
    assert "a quiet word" in browser.one("#cases").text
    browser.one(".back").click()
    browser.shows("#bad h2", ["Failures 1"])


def test_a_cell_opens_its_worst_case(browser, report):
    browser.show(report)
    browser.one("#matrices td.bad a").click()
    assert browser.texts("dialog .id") == ["images.2d.rgba8"]
    assert len(browser.all("dialog img")) == 3
    browser.back()
    browser.shows("dialog", [])
    browser.show(f"{report.as_uri()}#0:images.2d.rgba16")
    assert "GL sees what CL wrote." in browser.one("dialog").text


def test_under_jenkins_default_policy(browser, report):
    with served(report, JENKINS) as address:
        browser.show(address)
        reads_well(browser)
        assert "Resource Root URL" in browser.one(".unstyled").text
        assert not browser.one("nav").is_displayed()
        browser.one("#bad dd a").click()
        assert browser.current_url.endswith("/attachments/0/images.2d.rgba8/expected.png")


def test_the_policy_in_the_docs_brings_style_and_pictures_but_no_script(browser, report):
    docs = (Path(__file__).parents[2] / "docs/ci.md").read_text()
    with served(report, re.search(r'DirectoryBrowserSupport.CSP="(.*)"', docs)[1]) as address:
        browser.show(address)
        reads_well(browser)
        assert browser.texts(".unstyled") == []
        assert browser.one("#bad img").get_property("naturalWidth") == 1
        assert not browser.one("nav").is_displayed()


def test_a_drivers_markup_stays_text(browser, clcheck):
    run = clcheck.install("acme", NOISY_DRIVER).run("acme", "-j", "1")
    assert run.code == 1, run.text
    assert Run.load(run.folder).header.planned_parts == {"acme": 2}  # for the summary's bars
    browser.show(run.folder / "report.html")
    browser.one("nav [value=pass]").click()
    assert browser.texts("#cases dd pre") == [MARKUP + r"\x1b[31m\xff\x00"]
    browser.show(run.folder / "report.html")
    assert browser.texts("#bad .message") == [MARKUP]
    assert (browser.all(".intruder"), browser.get_log("browser")) == ([], [])


def test_markup_stays_text_in_every_field(browser, tmp_path):
    text = MARKUP + "\udcff"
    said = dict.fromkeys(["message", "stack", "output", "remark", "rule", "command"], text)
    said |= dict.fromkeys(["section", "calls", "native_stack", "frame"], text)
    more = {"cell": (text,) * 3, "measures": (Measure(text, 1, 2, text, text),), **said}
    results = [result(f"a.{status}", status, **more) for status in ("error", "pass", "skip")]
    files = {"a.cl": MARKUP.encode() + b"\xff", "a.png": png(np.zeros((1, 1), np.uint8), MARKUP)}
    results += [result(f"b.n{n}", "crash", files=dict(files), **more) for n in range(2)]
    header = {
        "suites": [suite(text, [text], driver_version=text), suite()],
        "settings": {text: [text]},
        "plugins": {text: text},
        "selection": {"patterns": [text], "exclude": [text]},
    }
    browser.show(page(write_run(tmp_path, results, Ending(1, text, 3, [text]), **header)))
    assert MARKUP in browser.title
    browser.search("a.pass")
    assert browser.texts("#cases .remark") == [MARKUP + r"\udcff"]
    assert len(browser.all("script")) == 2
    assert (browser.all(".intruder"), browser.get_log("browser")) == ([], [])


@pytest.mark.slow
def test_a_huge_run_gives_a_small_page_that_still_finds_every_case(browser, tmp_path):
    def make(n):
        status = "pass" if n % 5 else "fail"
        cell = (f"Table {n // 200}", f"r{n // 20}", f"c{n % 20}")
        return result(f"a.n{n:05}", status, output=f"line {n}\n" * 400, cell=cell, rule="A rule.")

    path = page(write_run(tmp_path, map(make, range(15_000))))
    assert path.stat().st_size < (tmp_path / "journal.jsonl").stat().st_size / 2
    browser.show(f"{path.as_uri()}#?q=n14999")
    assert "journal.jsonl has it all" in browser.one("#cases").text
    browser.get(f"{path.as_uri()}#?q=n14995")  # a failure keeps its log, whatever the passes said
    browser.shows("#cases .id", ["a.n14995"])
    assert browser.one("#cases dd pre").text.count("line 14995") == 400
    browser.one("nav input").send_keys(Keys.BACKSPACE * 5)
    assert len(browser.all("#cases .case")) == 100
    browser.one("#cases > button").click()
    assert len(browser.all("#cases .case")) == 200
    assert "2,999 more alike" in path.read_text()
    assert "3,000 more cases did not fit" in path.read_text()


@pytest.mark.parametrize(
    ("results", "ending", "verdict"),
    [
        ([], Ending(), "Nothing ran"),
        ([result("a.b", "skip")], Ending(), "Nothing ran"),
        ([result("a.b")], None, "Incomplete"),
        ([result("a.b", "fail", verdict=Verdict.KNOWN)], Ending(), "Passed"),
        ([result("a.b", verdict=Verdict.IMPROVED)], Ending(), "1 failing"),
        ([result("a.b", "skip", verdict=Verdict.REQUIRED)], Ending(), "1 failing"),
    ],
)
def test_the_title_says_passed_only_if_the_run_did(tmp_path, results, ending, verdict):
    assert f"<title>{verdict} ·" in page(write_run(tmp_path, results, ending)).read_text()


@settings(max_examples=8)
@given(st.floats(), st.none() | st.floats() | st.sampled_from([0, math.inf]))
def test_any_measure_can_be_drawn(tmp_path_factory, value, limit):
    measured = result("a.b", cell=("T", "r", "c"), measures=(Measure("e", value, limit),))
    text = page(write_run(tmp_path_factory.mktemp("measure"), [measured])).read_text()
    assert all(0 <= float(width) <= 100 for width in re.findall(r'<rect.*? width="(.*?)"', text))


def test_only_files_in_the_runs_folder_are_embedded(tmp_path):
    (tmp_path / "outside.png").write_bytes(PIXEL)
    stray = result("a.b", "fail", attachments=("../outside.png", "attachments/gone.png"))
    assert "<img" not in page(write_run(tmp_path / "run", [stray])).read_text()


SECTION = "https://registry.khronos.org/OpenCL/specs/OpenCL_API.html#clCreateBuffer"
KNOWN = {"verdict": Verdict.KNOWN, "remark": "expected: an old bug"}


def failure(id, harm, **more):
    return result(id, "fail", f"{id} is wrong", harm=harm, fingerprint=(id,), **more)


@pytest.fixture(scope="module")
def triaged(tmp_path_factory):
    """Of a run that was cut off, on two devices."""

    def measured(id, value, limit, status="pass", **more):
        at = "pow(0x1.fffffffffffffp+1023, -0x1.fffffffffffffp-1022), width 16"
        measure = Measure("worst error", value, limit, "ulp", at)
        return result(id, status, measures=(measure,), **more)

    crash = {
        "harm": Harm.WRONG,
        "frame": "copy_rect",
        "native_stack": "#0 memcpy\n#1 copy_rect",
        "calls": "clEnqueueCopyBufferRect(queue, buffer1, buffer2)",
        "section": SECTION,
        "previous": ("math.sin",),
    }
    results = [
        result("api.a_improved", verdict=Verdict.IMPROVED, cell=("T", "r", "c")),
        result("api.b_error", "error", "a fault of ours"),
        failure("api.c_invalid", Harm.INVALID, section="javascript:alert(1)", cell=("T", "r", "c")),
        failure("api.d_query", Harm.QUERY, output="see math.sin"),
        *(
            result(f"api.e_crash{n}", "crash", "SIGSEGV", files={"k.cl": b"a < b;"}, **crash)
            for n in range(3)
        ),
        *(failure(f"known.n{n:03}", Harm.INVALID, output=f"log {n}", **KNOWN) for n in range(150)),
        failure("known.worst", Harm.WRONG, **KNOWN),
        measured("math.add", 0.5, 0.5),
        measured("math.asin", 1, 4, cell=("T", "r", "passes"), section=SECTION),
        measured("math.sin", 3, 4),
        measured("math.sinh", 2, 4, "warn", device=(other := "A second device of a long name")),
        measured("math.tan", 9e9, 5, "fail", harm=Harm.SPECIAL, **KNOWN),
        result("math.x", "skip", "needs fp16"),
        result("math.y", "skip", "needs fp16 and more"),
        result("more.math.z"),
    ]
    parts = {"api": 7, "known": 151, "math": 30, "more.math": 1, "never.begun": 2}
    header = {"suites": [suite(), suite(other)], "planned": 2 * 191, "planned_parts": parts}
    return page(write_run(tmp_path_factory.mktemp("triaged"), results, None, **header))


def test_the_worst_harm_leads_and_what_looks_alike_is_grouped(browser, triaged):
    browser.show(triaged)
    ids = ["api.e_crash0", "api.d_query", "api.c_invalid", "api.b_error", "api.a_improved"]
    assert browser.texts("#bad .id") == ids
    assert browser.texts("#bad h3")[:2] == [f"{Harm.WRONG.words.capitalize()} 3", "Wrong query 1"]
    assert browser.texts("#known .id")[:3] == ["known.worst", "math.tan", "known.n000"]
    (alike,) = browser.texts("#bad .alike")
    assert alike.startswith("2 more alike") and "copy_rect" in alike
    assert "api.c_invalid" in browser.one("#matrices td.bad a").get_attribute("title")
    browser.one("[name=harm] [value=wrong]").click()
    browser.show(browser.current_url)
    assert browser.texts("#cases .id") == [*(f"api.e_crash{n}" for n in range(3)), "known.worst"]


def test_a_failure_shows_its_evidence_and_only_web_addresses_are_links(browser, triaged):
    browser.show(triaged)
    browser.one(".calls summary").click()
    browser.one(".program summary").click()
    assert browser.texts("#bad .frame-name") == ["copy_rect"]
    assert browser.texts("#bad .code") == [
        "#0 memcpy\n#1 copy_rect",
        "clEnqueueCopyBufferRect(queue, buffer1, buffer2)",
        "a < b;",
    ]
    for id, links in {"math.asin": [SECTION], "api.c_invalid": []}.items():
        browser.show(f"{triaged.as_uri()}#0:{id}")
        assert [link.get_attribute("href") for link in browser.all("dialog dd a")] == links
    assert "javascript:alert(1)" in browser.one("dialog").text


def test_the_address_follows_rows_and_the_dialog(browser, triaged):
    browser.show(triaged)
    browser.search("api.")
    browser.one("#cases .id").click()
    assert browser.current_url.endswith("#0:api.e_crash0?q=api.")
    browser.show(browser.current_url)
    assert browser.texts("dialog .id") == ["api.e_crash0"]
    browser.one("dialog form button").click()
    WebDriverWait(browser, 20, 0.05).until(lambda _: browser.current_url.endswith("#?q=api."))
    assert browser.texts("dialog") == []
    browser.show(triaged)
    browser.one("#known .id").click()
    assert browser.current_url.endswith("#0:known.worst")
    browser.one("#known .id").click()
    assert browser.current_url.endswith("#?")
    browser.one("#known .own").click()
    assert browser.texts("dialog .id") == ["known.worst"]


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("0:math.gone", "This run has no case math.gone."),
        ("1:math.sin", "This run has no case math.sin on that device."),
        ("math.sin", "worst error: 3 ulp"),
    ],
)
def test_any_address_of_a_case_gets_an_answer(browser, triaged, address, said):
    browser.show(f"{triaged.as_uri()}#{address}")
    assert said in browser.one("dialog").text


def test_an_exact_id_comes_first_and_the_cases_before_a_failure_are_not_searched(browser, triaged):
    browser.show(f"{triaged.as_uri()}#?q=math.sin")
    assert browser.texts("#cases .id") == ["math.sin", "math.sinh", "api.d_query"]


def test_a_link_with_a_count_opens_that_many_cases(browser, triaged):
    browser.show(triaged)
    browser.find_element("link text", "math").click()
    browser.shows("#cases h2 small", ["6 of 166"])
    browser.one(".narrowed button").click()
    browser.shows("#cases h2 small", ["165 of 166"])  # still those of the first device
    browser.show(triaged)
    browser.find_element("link text", "needs fp16").click()
    browser.shows("#cases .id", ["math.x"])


def test_closest_to_their_limits_are_real_margins_and_readable_when_narrow(browser, triaged):
    browser.show(triaged)
    assert browser.texts("#measures a") == ["math.sin", "math.sinh", "math.asin"]
    browser.one(".beyond summary").click()
    assert browser.texts("#measures .badge") == ["WARN", "KNOWN"]
    try:
        for width in (1280, 800, 500):
            browser.set_window_size(width, 900)
            assert browser.one("#measures td:last-child").size["width"] >= 200
    finally:
        browser.set_window_size(1280, 900)


def filled(row):
    """How much of a summary's bar has the colours of results."""
    parts = row.find_elements("css selector", "rect:not(.not-run)")
    return sum(float(part.get_dom_attribute("width")) for part in parts)


def test_a_bar_leaves_open_what_did_not_run(browser, triaged, tmp_path):
    browser.show(triaged)
    api, _, math, _, never = browser.all("#summary tr:has(td)")[:5]
    assert [filled(row) for row in (api, math, never)] == pytest.approx([100, 22, 0], abs=2)
    assert math.text.split()[-2:] == ["24", "30"]
    # An older journal tells only the number of all its cases.
    browser.show(page(write_run(tmp_path, [result(f"a.n{n}") for n in range(4)], None, planned=30)))
    assert filled(browser.one("#summary")) == pytest.approx(14, abs=1)


def test_under_jenkins_policy_every_link_leads_somewhere_and_known_bugs_are_whole(browser, triaged):
    with served(triaged, JENKINS) as address:
        browser.show(f"{address}#0:known.n149")
        links = browser.all("main a[href^='#']:not(.own, .back)")
        targets = {link.get_dom_attribute("href")[1:] for link in links}
        assert targets == {"0:api.c_invalid", "1:math.sinh", "0:math.tan"}
        assert all(browser.all(f"[id='{target}']") for target in targets)
        browser.one(":target summary .id").click()
        assert "log 149" in browser.one(":target").text


def test_a_large_group_leaves_room_for_the_others(browser, tmp_path):
    many = (result(f"a.n{n:04}", "crash", frame="f", harm=Harm.WRONG) for n in range(3100))
    path = page(write_run(tmp_path, [*many, failure("z.last", Harm.INVALID, output="its log")]))
    browser.show(f"{path.as_uri()}#bad")
    assert "its log" in browser.one("[id='0:z.last']").get_attribute("textContent")
    browser.one(".alike > summary").click()
    assert browser.one(".alike > :last-child").text.startswith("and 101 more")
    browser.one(".alike > :last-child a").click()
    browser.shows("#cases h2 small", ["3,100 of 3,101"])


class Pictured(dict):
    """Stands for the rig."""

    attach = dict.__setitem__
    __hash__ = object.__hash__


def test_pictures_zoom_and_tell_their_values(browser, tmp_path):
    expected, files = np.arange(15, dtype=np.uint8).reshape(-1, 1), Pictured()
    got = np.where(expected == 7, 99, expected)
    attach_pictures(files, got, Allowed.exactly(expected), got != expected, (5, 3))
    browser.show(page(write_run(tmp_path, [result("a.b", "fail", files=dict(files))])))
    assert "Red is wrong" in browser.texts("figcaption")[2]
    width = browser.one("img").size["width"]
    browser.one("img").click()  # in its middle
    browser.shows("output", ["expected:   7\ngot:        99\ndifference: R wrong at [2, 1]"])
    browser.one(".viewer button").click()
    assert [image.size["width"] for image in browser.all("#bad img")] == [2 * width] * 3
    assert browser.get_log("browser") == []


def test_no_picture_is_shrunk_or_left_a_hairline(browser, tmp_path):
    shapes = {"large.png": (433, 1500), "line.png": (1, 257)}
    files = {name: png(np.zeros(shape, np.uint8)) for name, shape in shapes.items()}
    browser.show(page(write_run(tmp_path, [result("a.b", "fail", files=files)])))
    sizes = [(image.size["height"], image.size["width"]) for image in browser.all("#bad img")]
    assert sizes == [(433, 1500), (16, 257)]
    assert browser.execute_script("return document.body.scrollWidth <= innerWidth")
