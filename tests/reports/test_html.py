"""The HTML report in headless Chromium, from a file and from a server with Jenkins' policy."""

import base64
import functools
import http.server
import math
import re
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from clcheck import Measure, Run, Verdict
from clcheck.report.html.page import render
from clcheck.results.records import Ending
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
    browser.show(run.folder / "report.html")
    browser.one("nav [value=pass]").click()
    assert browser.texts("#cases dd pre") == [MARKUP + r"\x1b[31m\xff\x00"]
    browser.show(run.folder / "report.html")
    assert browser.texts("#bad .message") == [MARKUP]
    assert (browser.all(".intruder"), browser.get_log("browser")) == ([], [])


def test_markup_stays_text_in_every_field(browser, tmp_path):
    text = MARKUP + "\udcff"
    said = dict.fromkeys(["message", "stack", "output", "remark", "rule", "command"], text)
    more = {"cell": (text,) * 3, "measures": (Measure(text, 1, 2, text, text),), **said}
    results = [result(f"a.{status}", status, **more) for status in ("error", "pass", "skip")]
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
    assert "and 700 more" in path.read_text()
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
