"""One headless Chromium for all tests, which opens pages as files and without a network."""

import os
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --disable-back-forward-cache"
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
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    chromium.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    yield Page(chromium, tmp_path)
    chromium.switch_to.default_content()
    chromium.execute_script("if (location.protocol === 'file:') localStorage.clear()")
    assert chromium.get_log("browser") == []


class Page:
    def __init__(self, driver, folder):
        self.driver, self._folder = driver, folder

    def open(self, html, width=1360, scheme="light", scripts=True, fragment=""):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        # The same file with another fragment would not be loaded again.
        file = self._folder / f"page-{len(list(self._folder.iterdir()))}.html"
        file.write_text(html, encoding="utf-8")
        self.driver.get(file.as_uri() + fragment)
        if scripts:
            self.wait_for_script()

    def wait_for_script(self):
        self.until(lambda: self.find("html.js, iframe"))

    def reload(self):
        self.driver.refresh()
        self.wait_for_script()

    def until(self, condition):
        return WebDriverWait(self.driver, 60, poll_frequency=0.05).until(lambda _: condition())

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def click(self, selector, at=0):
        self.find(selector)[at].click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def click_text(self, text, selector=".text .m", at=0):
        found = self.each(selector, "node.textContent.trim()")
        self.click(
            selector, [place for place, each in enumerate(found) if each.startswith(text)][at]
        )

    def save(self, what):
        """The file that the page saves as `cast` or `json`."""
        self.click(".active .files summary")
        self.click(f'.active [data-do="save-{what}"]')
        name = self.texts(".active .said")[0].removeprefix("Saved ").removesuffix(".")
        file = self._folder / name
        self.until(lambda: file.exists() and file.stat().st_size)
        return file.rename(self._folder / f"{len(list(self._folder.iterdir()))}-{name}")

    def open_cast(self, file):
        """What the page says of it."""
        self.find("[type=file]")[0].send_keys(str(file))
        return self.until(
            lambda: [said for said in self.texts(".said") if file.name in said and "pened" in said]
        )[0]

    @property
    def fragment(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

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
