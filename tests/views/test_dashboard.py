"""The dashboard: its controls, its refusals, and the real page in headless Chromium."""

import re
import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

import strategiclasso as sl
from strategiclasso.scenario.files import bundled
from strategiclasso.views.dashboard import server
from strategiclasso.views.dashboard.controls import adjusted, controls
from strategiclasso.views.dashboard.live import LiveModel


def untouched(scenario):
    return {name: control["value"] for name, control in controls(scenario).items()}


@pytest.mark.parametrize("name", bundled())
def test_untouched_controls_leave_a_scenario_as_it_is(name):
    scenario = sl.Scenario.load(name)
    assert adjusted(scenario, untouched(scenario)) == scenario


def test_each_control_sets_its_key_and_truthful_groups_stay_truthful():
    scenario = sl.Scenario.load("default")
    moved = {"policy": "cv", "n": "80", "feedback": "0.5", "cost": 0.1, "behaviour": "bandit"}
    keys = {
        "statistician.policy": "cv",
        "world.n": 80,
        "statistician.feedback": 0.5,
        "users.strategic.cost.quadratic": 0.1,
        "users.strategic.behaviour": "bandit",
    }
    assert adjusted(scenario, moved) == scenario.replace(keys)
    assert adjusted(scenario, {"lam": ".25"}).statistician.label == "lasso:fixed(value=0.25)"
    with pytest.raises(sl.InputError, match="not both"):
        adjusted(scenario, moved | {"lam": ".25"})
    assert not {"policy", "lam"} & controls(sl.Scenario.load("least_squares")).keys()


def test_a_bad_control_is_shown_and_nothing_is_played():
    model = LiveModel("two_point", n="-3")
    assert "world.n" in model.problem
    assert (model.round, model.running) == (0, False)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    with pytest.raises(sl.InputError, match=r"pip install 'strategiclasso\[app\]'"):
        sl.app()


def test_a_port_in_use_is_refused():
    with socket.create_server((server.HOST, 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(sl.InputError, match=f"cannot listen on port {port}"):
            sl.app("two_point", port=port, browser=False)


# Runs the command, and reports and stops any attempt of the server's to reach another address.
SERVER = """
import sys
def guard(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print("outbound", details, flush=True)
        raise OSError("the dashboard works offline")
sys.addaudithook(guard)
from strategiclasso.cli.commands import main
main(["app", "soft_threshold", "--port", "0", "--no-browser"])
"""


@pytest.fixture
def page(tmp_path):
    """The dashboard in a browser. Neither side may ask for anything beyond the server."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")

    command, failed = [sys.executable, "-c", SERVER], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=chromium).new_page()
                page.set_default_timeout(120_000)
                page.route(lambda url: not url.startswith(address), lambda route: route.abort())
                page.on("request", lambda r: r.url.startswith(address) or failed.append(r.url))
                page.on("response", lambda r: r.status < 400 or failed.append(r.url))
                page.goto(address)
                yield page
        finally:
            server.kill()
        assert "outbound" not in server.stdout.read()
    assert [url for url in failed if not url.startswith("blob:")] == []


def test_in_a_browser_a_control_and_a_step_change_the_chart(page):
    def press(button, then):
        page.get_by_role("button", name=button).click()
        page.get_by_text(then).wait_for()

    def chart():
        page.wait_for_function("document.querySelector('img.rounds')?.naturalWidth > 0")
        return page.locator("img.rounds").screenshot()

    page.get_by_text("Round 0: lasso:fixed(value=1) on 4 rows").wait_for()
    assert page.get_by_text("Verdict: ").is_visible()
    charts = [chart()]
    press("Step", then="Round 1: lasso:fixed(value=1)")
    charts.append(chart())
    page.get_by_label("Or a fixed penalty λ").fill("0.5")
    page.keyboard.press("Enter")
    press("Reset", then="Round 0: lasso:fixed(value=0.5)")
    press("Step", then="Round 1: lasso:fixed(value=0.5)")
    charts.append(chart())
    assert len(set(charts)) == 3
    page.get_by_label("Scenario", exact=True).locator("..").click()
    page.get_by_role("option", name="two_point").click()
    page.get_by_text("Round 0: lasso:fixed(value=0.5) on 2 rows").wait_for()
    expect(page.get_by_label("Or a fixed penalty λ")).to_have_value("")
    press("Step", then="Round 1: lasso:fixed(value=0.5) on 2 rows")
    press("Reset", then="Round 0: lasso:fixed(value=0.5) on 2 rows")
    assert page.locator("img.coefficients").is_visible()
