"""One headless Chromium for all tests, which opens pages as files and without a network."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
).split()


@pytest.fixture(scope="session")
def chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        started.set_network_conditions(offline=True, latency=0, throughput=0)
        yield started


@pytest.fixture
def page(chromium, tmp_path):
    """A test fails if its page logs an error, or tries something that its policy forbids."""
    yield Page(chromium, tmp_path / "page.html")
    assert chromium.get_log("browser") == []


class Page:
    def __init__(self, driver, file):
        self.driver, self._file = driver, file

    def open(self, html, width=1360, scheme="light", scripts=True):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        self._file.write_text(html, encoding="utf-8")
        self.driver.get(self._file.as_uri())

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def click(self, selector, at=0):
        self.find(selector)[at].click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def each(self, selector, expression):
        """The value of a JavaScript expression for each matching `node`."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.driver.execute_script(script, selector)

    def texts(self, selector):
        """Of the elements that are displayed, whether scrolled into view or not."""
        found = self.each(selector, "node.checkVisibility() ? node.textContent : null")
        return [" ".join(text.split()) for text in found if text is not None]

    def style(self, selector, name, part=""):
        return self.each(selector, f"getComputedStyle(node, '{part}').{name}")

    def is_in_sight(self, selector):
        """Whether the first match is in the window, with nothing over it."""
        return self.each(
            selector,
            "(({x, y, width, height}) => node.contains(document.elementFromPoint("
            "x + width / 2, y + height / 2)))(node.getClientRects()[0])",
        )[0]

    @property
    def card(self):
        return dict(zip(self.texts(".card dt"), self.texts(".card dd"), strict=True))

    @property
    def overflows(self):
        return self.each("html", "node.scrollWidth > node.clientWidth")[0]
