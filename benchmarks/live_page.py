"""How long a click on the live page takes to show. It needs Chromium, and a quiet machine.

python benchmarks/live_page.py
"""

import re
import shutil
import subprocess
import sys
from statistics import median

from playwright.sync_api import sync_playwright

CLICKS = 40
# From the click to the end of the first frame in which the switch is drawn the other way.
TIME_A_CLICK = """async () => {
    const key = [...document.querySelectorAll("#fault-keys button")].at(-1);
    await new Promise((done) => setTimeout(done, 150 + 50 * Math.random()));
    const [before, began] = [key.ariaChecked, performance.now()];
    key.click();
    while (key.ariaChecked === before)
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - began;
}"""

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for config in ("three_floor", "office", "supertall"):
            command = [
                sys.executable,
                "-m",
                "controller",
                config,
                "--web",
                "--no-browser",
                "--quiet",
                "--no-console",
            ]
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            ) as run:
                page = browser.new_page()
                page.goto(re.search(r"http\S+", run.stderr.readline())[0])
                page.wait_for_selector("body[data-ready]")
                times = [page.evaluate(TIME_A_CLICK) for _ in range(CLICKS)]
                print(f"{config}: median {median(times):.0f} ms, longest {max(times):.0f} ms")
                page.close()
                run.terminate()
