"""The report, driven in headless Chromium as a user would."""

import re
import shutil

import numpy as np
import pytest
from programs import IRIS, PATIENCE
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "</script><img src=x onerror=alert(1)><!--"
COLUMN = "<b>size</b>"


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    # Containers run as root, which Chromium's own sandbox refuses. The pages are ours, and local.
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,900"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, driver, som):
        self.driver = driver
        self.som = som

    def open(self, *args):
        self.som("report", *args, "-o", "report.html")
        self.driver.get((self.som.folder / "report.html").as_uri())

    def part(self, name):
        return self.driver.find_element(By.ID, name)

    def press(self, name):
        choices = self.driver.find_elements(By.CSS_SELECTOR, "nav button, nav label")
        next(choice for choice in choices if choice.text == name).click()

    def point(self, across, down):
        """In steps from the middle of a 3x3 map, whose cells are as large as cells get."""
        actions = webdriver.ActionChains(self.driver, duration=0)
        return actions.move_to_element(self.part("marks")).move_by_offset(110 * across, 110 * down)

    def search(self, query):
        self.part("search").send_keys(Keys.CONTROL, "a")
        self.part("search").send_keys(query)

    def rows(self):
        return self.driver.execute_script(
            "return [...document.querySelectorAll('#rows tr')].slice(1)"
            ".map(row => [...row.cells].map(cell => cell.textContent))"
        )

    def wait_for_middle_color(self, color):
        # Through a copy, since Chromium warns of a canvas that is read often.
        script = """const cells = document.getElementById('cells');
            const copy = document.createElement('canvas').getContext('2d');
            copy.drawImage(cells, -(cells.width >> 1), -(cells.height >> 1));
            return [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3)"""
        wait = WebDriverWait(self.driver, PATIENCE, poll_frequency=0.02)
        wait.until(lambda driver: driver.execute_script(script) == color)


@pytest.fixture
def page(chromium, som):
    yield Page(chromium, som)
    assert chromium.get_log("browser") == []
    assert chromium.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.fixture
def nine(som):
    """Unit n of a 3x3 map is at 10 n. Returns the arguments for a report with two rows a unit."""
    codebook = [f"{10 * unit},{int(unit == 4)}" for unit in range(9)]
    file = som.write("codebook.csv", "\n".join([f"{COLUMN},peak", *codebook]))
    som("map", "import", "nine", file, "--size", "3x3", "--lattice", "rect", "--feature", COLUMN)
    kinds = ["male", "female", "male", "male", "female", "male", "male", MARKUP, "male"]
    rows = [f"r{i},{kinds[i // 2]},secret,{10 * (i // 2) + i % 2},0" for i in range(18)]
    source = som.write("rows.csv", "\n".join([f"name,kind,notes,{COLUMN},peak", *rows]))
    return ["nine", source, "--id", "name", "--label", "kind", "--ignore", "notes"]


def test_hovering_clicking_and_searching_with_markup_in_the_names(page, nine):
    page.open(*nine, "--title", MARKUP)
    assert page.driver.title == page.part("title").text == MARKUP

    page.point(1, 0).perform()
    hovered = page.part("tooltip").text
    for fact in ["Unit 7", "Row 1, column 2", f"{COLUMN} 70", "Hits 2", f"{MARKUP} 2 rows"]:
        assert fact in hovered

    page.point(1, 0).click().perform()
    assert page.rows() == [
        ["15", "7", "0", "r14", MARKUP, "70", "0"],
        ["16", "7", "1", "r15", MARKUP, "71", "0"],
    ]
    page.part("marks").send_keys(Keys.ARROW_UP)
    assert [row[3] for row in page.rows()] == ["r12", "r13"]

    page.search("<IMG src")
    assert [row[3] for row in page.rows()] == ["r14", "r15"]
    assert "Unit 7" in page.part("unit").text
    page.search("male")
    assert "12 rows and 6 units" in page.part("rows-title").text
    page.search("r1")
    assert [row[0] for row in page.rows()] == ["2"]
    page.search("18")
    assert [row[3] for row in page.rows()] == ["r17"]

    page.press("Labels")
    page.driver.find_elements(By.CSS_SELECTOR, "#layers button")[-1].click()
    assert MARKUP in page.part("legend").text
    assert page.driver.find_elements(By.CSS_SELECTOR, "img, b") == []


def test_scrolling_zooms_and_dragging_moves_without_choosing(page, nine):
    page.open(*nine)
    page.point(0, 0).scroll_from_origin(ScrollOrigin(page.part("marks"), 0, 0), 0, -400).perform()
    wait = WebDriverWait(page.driver, PATIENCE, poll_frequency=0.02)
    wait.until(lambda driver: driver.execute_script("return board.pitch > board.leastPitch"))
    page.point(0, 0).click_and_hold().move_by_offset(160, 0).release().perform()
    assert len(page.rows()) == 18
    page.point(0, 0).perform()
    assert "Unit 1" in page.part("tooltip").text
    page.point(0, 0).double_click().move_by_offset(1, 0).perform()
    assert "Unit 4" in page.part("tooltip").text


def test_a_layer_colours_the_cells(page, nine):
    page.open(*nine)
    page.press("peak")
    assert page.part("layer-name").text == "peak"
    page.wait_for_middle_color([253, 231, 37])
    page.press("Hits")
    page.wait_for_middle_color([31, 35, 40])


def test_the_page_holds_no_more_of_the_rows_than_was_asked(page, som, nine):
    assert "secret" not in som("report", *nine, "-o", "-")
    assert "r17" not in som("report", *nine, "--max-rows", 0, "-o", "-")
    assert "--max-rows" in som.error("report", *nine, "--max-rows", 10**9, "-o", "-")
    page.open(*nine, "--max-rows", 6)
    assert len(page.rows()) == 6
    assert "6 of all 18 rows" in page.part("rows-title").text


def test_a_column_that_training_ignored_stays_out(som):
    som("dataset", "add", "flowers", IRIS)
    som("train", "flowers", "--ignore", "species")
    assert "setosa" not in som("report", "flowers", "-o", "-")


@pytest.mark.parametrize(
    "flags", ["", "--size 1x30", "--size 3x3x2 --lattice rect", "--algorithm neural-gas"]
)
def test_every_layer_of_every_form_shows_and_lists_the_training_rows(page, som, flags):
    som("train", IRIS, *flags.split())
    som("cluster", "iris", "--k", 3)
    page.open("iris")
    page.driver.execute_async_script("""(async () => {
        for (const choice of document.querySelectorAll('nav button, nav input')) {
          choice.click();
          await new Promise(requestAnimationFrame);
        }})().then(arguments[0])""")
    units = [int(row[1]) for row in page.rows()]
    np.testing.assert_array_equal(units, som.csv("project", "iris", IRIS)["unit"])
    assert not re.search(r"undefined|NaN", page.driver.find_element(By.TAG_NAME, "body").text)
