import html
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import CIRCUITS, L_SECTION

import rfopt
from rfopt.analysis.paths import paths

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


def page_of(result):
    return (result.save("out") / "report.html").read_text(encoding="utf-8")


def test_the_report_leads_with_the_verdict_and_its_spec_reproduces_it():
    result = rfopt.match(CIRCUITS / "stock_on_pads.yaml", seed=7, overrides={"power": "1 W"})
    page = page_of(result)
    assert re.findall("<h[12]>(.*)</h", page) == [
        result.facts().verdict,
        *("Goals", "Network", "Response", "What each part does", "Delivered power", "Alternatives"),
        *("Yield", "Stress", "Convergence", "To reproduce"),
    ]
    assert f"rfopt {rfopt.__version__}, seed 7" in page
    Path("out/again.yaml").write_text(html.unescape(re.findall("<pre>(.*?)</pre>", page, re.S)[-1]))
    assert rfopt.match("out/again.yaml").values == result.values


def test_each_part_moves_the_load_along_its_own_circle():
    found = paths(rfopt.match(L_SECTION).details.built, 500e6)
    (first, by_capacitor), (second, by_inductor) = found.steps
    assert (first, second) == ("C1", "L1")
    assert ((1 - by_capacitor) / (1 + by_capacitor)).real == pytest.approx((100 / (200 - 100j)).real)
    assert ((1 + by_inductor) / (1 - by_inductor)).real == pytest.approx(1, abs=1e-3)
    assert [by_capacitor[0], by_capacitor[-1]] == pytest.approx([found.load, by_inductor[0]])
    assert abs(by_inductor[-1]) < 1e-3


def test_saving_without_plots_leaves_no_report_of_an_earlier_design():
    rfopt.match(L_SECTION).save("out")
    rfopt.match(L_SECTION, band="400 MHz").save("out", plots=False)
    assert not [*Path("out").glob("*.png"), *Path("out").glob("*.html")]


def in_chromium(page):
    """The console's messages, and the page as rendered. Its policy makes any request a message."""
    Path("page.html").write_text(page, encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--enable-logging=stderr", "--dump-dom", "--user-data-dir=profile"]
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    command = [CHROMIUM, *flags, offline, Path("page.html").resolve().as_uri()]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    return re.findall(".*CONSOLE.*", ran.stderr), ran.stdout


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_browser_shows_the_report_with_no_error_and_no_request():
    x = np.linspace(0, 4, 30)
    for result in (rfopt.match(CIRCUITS / "antenna.yaml"), rfopt.fit("a*exp(-b*x)", x, 2 * np.exp(-x))):
        page = page_of(result)
        messages, shown = in_chromium(page)
        assert messages == []
        assert result.facts().verdict in shown
        assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', shown))
    assert in_chromium(page.replace("</body>", '<img src="outside.png"></body>'))[0]


def test_the_verdict_names_the_goal_that_fails_most_boards():
    network = [{"series": {"series": [{"L": "100 nH", "tolerance": "5%"}, {"C": "0.2533 pF"}]}}]
    goals = [{"return_loss": 25}, {"rejection": 1, "band": "1.085 GHz"}]
    result = rfopt.check({"load": 50, "band": "1 GHz", "goals": goals, "network": network})
    match_goal, rejection = result.details.design.goal_results
    assert 0 < rejection.margin < match_goal.margin
    assert "The closest is return loss" in repr(result)
