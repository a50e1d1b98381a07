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
_REPEATS = 5
# On a busy machine only the last two, which are processor time, mean anything.
_CLOCKS = ("wall", "main thread", "all threads")
# Each step has the keys that lead up to it, and the key that is timed.
_STEPS = {
    "following a character": (["/", "ArrowDown", "ArrowDown"], "Enter"),
    "stepping to the next mention": ([], "ArrowRight"),
    "giving a mention to someone else": (["j", "g"], "Enter"),
    "giving a speech to someone else": (["q", "s"], "Enter"),
    "joining two main characters": (["Escape", "/", "Enter", "="], "Enter"),
    "undoing that": ([], "z"),
}
# A timer that is set in a frame's callback fires once that frame is painted.
_PRESS = """
const [key, done] = arguments, start = performance.now();
const event = new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true });
const target = document.activeElement;
if (target.dispatchEvent(event) && key === "Enter") target.click();
requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
"""
_LOAD = """
const done = arguments[0], isReady = () => document.documentElement.classList.contains("js");
const [painted] = performance.getEntriesByType("paint");
const wait = () => (isReady() ? done([painted?.startTime ?? 0, performance.now()]) : later());
const later = () => setTimeout(wait, 10);
wait();
"""


def processor_times(browser: Chrome) -> tuple[float, ...]:
    """In milliseconds, of the page's main thread and of all its threads."""
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    seconds = {each["name"]: each["value"] for each in metrics}
    return 1000 * seconds["TaskDuration"], 1000 * seconds["ProcessTime"]


def time_step(browser: Chrome, keys: list[str], timed: str) -> tuple[float, ...]:
    """Milliseconds until the next frame is painted, by each of the `_CLOCKS`."""
    for key in keys:
        browser.execute_async_script(_PRESS, key)
    before = processor_times(browser)
    elapsed = browser.execute_async_script(_PRESS, timed)
    return elapsed, *(b - a for a, b in zip(before, processor_times(browser), strict=True))


def time_page(file: Path) -> None:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in ("--headless", "--disable-gpu", "--disable-background-networking"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with Chrome(options, ChromeService(shutil.which("chromedriver"))) as browser:
        browser.set_window_size(1360, 900)
        browser.set_script_timeout(300)
        browser.get(file.as_uri())
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        painted, ready = browser.execute_async_script(_LOAD)
        version = browser.capabilities["browserVersion"]
        print(f"Chromium {version}: first paint {painted:.0f} ms, ready {ready:.0f} ms")
        for step, (keys, timed) in _STEPS.items():
            runs = [time_step(browser, keys, timed) for _ in range(_REPEATS)]
            print(f"{step}, median and slowest:")
            for clock, times in zip(_CLOCKS, zip(*runs, strict=True), strict=True):
                print(f"  {clock:<12} {median(times):4.0f} {max(times):4.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    saved = parser.parse_args().result
    with tempfile.TemporaryDirectory() as folder:
        for name in _FORMATS:
            results = read_results(saved)  # anew, for a result keeps what it has worked out
            start = time.process_time()
            output = render(results, name).encode()
            print(f"{name:<10} {time.process_time() - start:4.1f} s, {len(output) / 1e6:4.1f} MB")
            (Path(folder) / f"result.{name}").write_bytes(output)
        print(f"{sum(len(result.mentions) for result in results):,} mentions")
        time_page(Path(folder) / "result.html")


if __name__ == "__main__":
    main()
