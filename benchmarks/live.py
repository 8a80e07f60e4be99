"""How often the tuning page redraws during a fast drag, and how long the last move waits.

It needs Chromium.
"""

import shutil
import tempfile
from pathlib import Path
from threading import Thread

import numpy as np
from playwright.sync_api import sync_playwright

from rfopt.live.server import listening
from rfopt.live.workbench import Workbench

# Moves the slider every 2 ms for three seconds, which is far more often than a frame can be drawn.
DRAG = """async () => {
  const slider = document.querySelector('.knob input');
  const pause = () => new Promise((done) => setTimeout(done, 2));
  const first = frame.revision, began = performance.now();
  let longest = 0;
  while (performance.now() - began < 3000) {
    slider.value = 500 + 300 * Math.sin(performance.now() / 200);
    slider.dispatchEvent(new Event('input'));
    longest = Math.max(longest, waiting.length);
    await pause();
  }
  const ended = performance.now();
  while (isBusy) await pause();
  return [(frame.revision - first) / 3, longest, performance.now() - ended];
}"""


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        f = np.linspace(0.7e9, 1.1e9, 1601)
        s = 1 - 100 / (50 + 20 * (1 + 5j * (f / 0.9e9 - 0.9e9 / f)))
        np.savetxt(Path(folder, "load.s1p"), np.column_stack([f, s.real, s.imag]), header="Hz S RI R 50")
        network = ", ".join(["shunt: {C: tune 2 pF}, series: {L: tune 3 nH}"] * 3)
        (spec := Path(folder, "spec.yaml")).write_text(
            f"load: load.s1p\nband: 0.8..1 GHz\nnetwork: [{network}]"
        )
        server, address = listening(Workbench(spec, {}, Path(folder)), 0)
        Thread(target=server.serve_forever, daemon=True).start()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.wait_for_selector(".knob")
        rate, longest, lag = page.evaluate(DRAG)
        server.shutdown()
    print(f"{rate:.0f} frames a second; at most {longest} move waits; the last is shown after {lag:.0f} ms")
