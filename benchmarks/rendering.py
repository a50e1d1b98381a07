"""How long a saved result takes to write in each format, and its page to answer in Chromium.

python benchmarks/rendering.py RESULT.json

The page needs `chromium` and `chromedriver` on the PATH.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from hybridcoref import read_results, render

_FORMATS = ("characters", "mentions", "quotes", "gexf", "graphml", "resolved", "html")
_REPEATS = 9
# A timer that is set in a frame's callback fires once that frame is painted.
_CLICK = """
const [selector, at, done] = arguments, start = performance.now();
document.querySelectorAll(selector)[at].click();
requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
"""
_LOAD = """
const done = arguments[0], [{ loadEventEnd }] = performance.getEntriesByType("navigation");
new PerformanceObserver((paints) => done([paints.getEntries()[0].startTime, loadEventEnd]))
  .observe({ type: "paint", buffered: true });
"""


def time_page(file: Path) -> None:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in ("--headless", "--disable-gpu", "--disable-background-networking"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with Chrome(options, ChromeService(shutil.which("chromedriver"))) as browser:
        browser.set_window_size(1360, 900)
        browser.get(file.as_uri())
        painted, loaded = browser.execute_async_script(_LOAD)
        version = browser.capabilities["browserVersion"]
        print(f"Chromium {version}: first paint {painted:.0f} ms, loaded {loaded:.0f} ms")
        for step, clicks in {
            "following a character": [(".cast button", at) for at in range(_REPEATS)],
            "stepping to the next mention": [('[data-do="next"]', 0)] * _REPEATS,
        }.items():
            times = [browser.execute_async_script(_CLICK, *click) for click in clicks]
            print(f"{step}: median {median(times):.0f} ms, at most {max(times):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    saved = parser.parse_args().result
    with tempfile.TemporaryDirectory() as folder:
        for name in _FORMATS:
            results = read_results(saved)  # anew, for a result keeps what it has worked out
            start = time.perf_counter()
            output = render(results, name).encode()
            print(f"{name:<10} {time.perf_counter() - start:4.1f} s, {len(output) / 1e6:4.1f} MB")
            (Path(folder) / f"result.{name}").write_bytes(output)
        print(f"{sum(len(result.mentions) for result in results):,} mentions")
        time_page(Path(folder) / "result.html")


if __name__ == "__main__":
    main()
