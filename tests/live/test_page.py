"""The page, driven in Chromium against a server on this machine."""

import shutil
from pathlib import Path
from threading import Event, Thread

import pytest
from helpers import CIRCUITS, after
from playwright.sync_api import expect, sync_playwright

import rfopt
from rfopt.live.frame import frame_of
from rfopt.live.server import application, listening
from rfopt.live.workbench import Workbench

SPEC = """
load: antenna.s1p
band: 863..870 MHz
goals: [{return_loss: 20 dB}]
network:
  - shunt: {C: 3 pF in 1..20 pF, name: "<img src=x>"}
  - series: {L: 3 nH in 1..20 nH}
"""


@pytest.fixture
def bench():
    shutil.copy(CIRCUITS / "data/antenna_868.s1p", "antenna.s1p")
    Path("spec.yaml").write_text(SPEC)
    return Workbench(Path("spec.yaml"), {}, Path("tuned"))


@pytest.fixture
def page(bench):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    server, address = listening(bench, 0)
    Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(address)
        expect(page.locator("#verdict")).to_contain_text("Missed")
        yield page
    server.shutdown()
    server.server_close()


def expect_figure(page, result):
    expect(page.locator("#verdict")).to_contain_text(f"{after(result):.2f} dB", timeout=30_000)


def test_a_slider_gives_the_figures_of_check_and_optimize_undo_and_save_work(page):
    box = page.get_by_label("L1", exact=True)
    page.get_by_label("L1 slider").fill("700")
    expect(box).to_have_value("8.142 nH")
    moved = rfopt.check("spec.yaml", overrides={"network.1.series.L": "8.142 nH"})
    expect_figure(page, moved)
    page.get_by_role("button", name="Optimize").click()
    expect_figure(page, best := rfopt.match("spec.yaml"))
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#message")).to_contain_text("Saved in", timeout=30_000)
    assert after(rfopt.check("tuned/design.yaml")) == pytest.approx(after(best), abs=0.005)
    page.get_by_role("button", name="Undo").click()
    expect_figure(page, moved)
    page.reload()
    expect_figure(page, moved)
    box.press("ArrowDown")
    expect(box).to_have_value("7.5 nH")
    assert page.locator("img").count() == 0


def test_a_bad_value_or_file_loses_nothing_and_a_new_measurement_is_followed(page):
    box = page.get_by_label("L1", exact=True)
    for text in ("6.8 nH", "6.8 pF"):
        box.fill(text)
        box.press("Enter")
    expect(page.locator(".knob .error").nth(1)).not_to_be_empty()
    Path("antenna.s1p").write_text("half written")
    expect(page.locator("#message")).to_contain_text("data from before")
    page.get_by_label("Lock L1").click()
    page.reload()
    expect(page.locator("#message")).to_contain_text("data from before")
    shutil.copy(CIRCUITS / "data/antenna_868_hand.s1p", "antenna.s1p")
    expect_figure(page, rfopt.check("spec.yaml", overrides={"network.1.series.L": "6.8 nH"}))


def test_only_its_own_page_is_answered(bench):
    client, own = application(bench, "secret", 8000).test_client(), {"Host": "127.0.0.1:8000"}

    def status(path, **headers):
        return client.post(path, json={"do": "lock", "name": "L1"}, headers=own | headers).status_code

    assert [status("/act"), status("/wrong/act"), status("/"), status("/é/act")] == [403] * 4
    assert status("/secret/act", Host="example.test:8000") == 403
    assert status("/secret/act", Origin="http://example.test") == 403
    assert not bench.now.locked
    assert status("/secret/act", Origin="http://127.0.0.1:8000") == 200
    assert client.get("/secret/..%2Fserver.py", headers=own).status_code == 404


def optimized(bench):
    bench.act({"do": "optimize"})
    bench.job.thread.join()
    bench.follow()
    return rfopt.check(bench.problem)


def test_parts_goals_and_locks_are_edited(bench):
    bench.act({"do": "add", "index": 2, "place": "shunt", "value": "1 pF"})
    bench.act({"do": "replace", "index": 0, "place": "series", "value": "10 pF"})
    bench.act({"do": "goal", "index": 0, "limit": "15 dB", "band": "860..880 MHz"})
    bench.act({"do": "lock", "name": "L1"})
    found = optimized(bench).to_dict()
    assert (found["goals"][0]["limit"], found["goals"][0]["band"]) == (15, [[860e6, 880e6]])
    assert [next(iter(element)) for element in found["network"]] == ["series", "series", "shunt"]
    assert found["network"][1]["series"]["L"] == 3e-9
    with pytest.raises(rfopt.InputError, match="runs past"):
        bench.act({"do": "goal", "index": 0, "limit": "15 dB", "band": "2 GHz"})


def test_a_setting_moves_in_one_mode_only():
    modes = "modes: {a: {band: 840 MHz}, b: {band: 900 MHz}}\n"
    network = "network: [shunt: {C: 1..9 pF, adjustable: true}, series: {switch: [L: tune, link]}]\n"
    Path("spec.yaml").write_text(f"load: {CIRCUITS / 'data/antenna_868.s1p'}\n{modes}{network}")
    bench = Workbench(Path("spec.yaml"), {}, Path("tuned"))
    before = rfopt.check(bench.problem)
    bench.act({"do": "view", "mode": "b"})
    bench.act({"do": "set", "name": "C1", "value": "1.1 pF"})
    bench.act({"do": "set", "name": "SW1.1.position", "value": 1})
    assert rfopt.check(bench.problem).to_dict()["tuning"] == before.to_dict()["tuning"] | {
        "b": {"C1": 1.1e-12, "SW1": 1}
    }
    bench.act({"do": "goal", "index": 0, "limit": "0.01 dB", "band": "900 MHz"})
    assert frame_of(bench)["verdict"].endswith("Missed in a.")
    bench.act({"do": "undo"})
    assert optimized(bench).details.design.merit == pytest.approx(before.details.design.merit, abs=0.05)


def test_undo_brings_back_a_design_whose_modes_the_edited_spec_has_renamed(bench):
    def spec(modes):
        return f"load: antenna.s1p\nmodes: {modes}\nnetwork: [shunt: {{C: 1..9 pF, adjustable: true}}]\n"

    for modes in (
        "{a: {band: 840 MHz}, b: {band: 900 MHz}}",
        "{low: {band: 840 MHz}, high: {band: 900 MHz}}",
    ):
        Path("spec.yaml").write_text(spec(modes))
        bench.follow()
    bench.act({"do": "undo"})
    assert (frame_of(bench)["mode"], frame_of(bench)["modes"]) == ("a", ["a", "b"])
    shutil.copy(CIRCUITS / "data/antenna_868_hand.s1p", "antenna.s1p")
    bench.follow()
    assert frame_of(bench)["message"].startswith("Read antenna.s1p again")


def test_stop_leaves_the_design_as_it_was(bench, monkeypatch):
    before, stopped = bench.problem, Event()
    monkeypatch.setattr("rfopt.live.workbench.match", lambda *a, **k: stopped.wait() and rfopt.match(*a, **k))
    bench.act({"do": "optimize"})
    bench.act({"do": "stop"})
    stopped.set()
    bench.job.thread.join()
    bench.follow()
    assert bench.problem is before
    assert bench.message.startswith("Stopped")
