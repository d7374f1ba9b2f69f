"""The real page in headless Chromium."""

import re
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import strategiclasso as sl

# Runs the command, and reports and stops any attempt of the server's to reach another address.
SERVER = """
import sys
def guard(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print("outbound", details, flush=True)
        raise OSError("the dashboard works offline")
sys.addaudithook(guard)
from strategiclasso.cli.commands import main
main(["app", "soft_threshold", "--port", "0", "--no-browser", "--seed", "7"])
"""


@pytest.fixture
def page(tmp_path):
    """The dashboard in a browser. It asks for nothing beyond the server, and one Ctrl-C ends it."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")

    command, failed = [sys.executable, "-c", SERVER], []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=chromium).new_page()
                page.set_default_timeout(120_000)
                expect.set_options(timeout=120_000)
                page.route(lambda url: not url.startswith(address), lambda route: route.abort())
                page.on("request", lambda r: r.url.startswith(address) or failed.append(r.url))
                page.on("response", lambda r: r.status < 400 or failed.append(r.url))
                page.goto(address)
                yield page
                server.send_signal(signal.SIGINT)
                printed, _ = server.communicate(timeout=120)
        finally:
            server.kill()
    assert "outbound" not in printed and "Traceback" not in printed
    assert [url for url in failed if not url.startswith("blob:")] == []


def press(page, button):
    page.get_by_role("button", name=button, exact=True).first.click()


def enter(page, label, text):
    (field := page.get_by_label(label)).fill("")
    field.press_sequentially(text)  # faster than a busy server can follow
    page.keyboard.press("Enter")


def choose(page, label, option):
    page.get_by_label(label, exact=True).locator("..").click()
    page.get_by_role("option", name=option, exact=True).click()


def downloaded(page, button, folder):
    with page.expect_download() as download:
        press(page, button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_policies_play_side_by_side_and_stay_until_they_are_removed(page, tmp_path):
    plays, chart = page.locator(".play"), page.locator(".rounds canvas").first
    enter(page, "Also a fixed λ", "0,5")
    press(page, "Step")
    expect(plays).to_contain_text(["Round 0", "λ = 0.5Round 0"])
    page.get_by_text("With all others honest, regret is").wait_for()
    before = chart.screenshot()
    press(page, "Invade")
    expect(plays).to_contain_text([re.compile("settled|cycling|escalating")] * 2)
    page.get_by_text("In round 1 30% of all users invade").wait_for()
    after = chart.screenshot()
    chart.hover()
    page.wait_for_timeout(500)
    assert len({before, after, chart.screenshot()}) == 3

    rounds = pd.read_csv(downloaded(page, "Rounds", tmp_path))
    again = sl.run(downloaded(page, "Scenario", tmp_path), replicates=1).rounds
    assert list(rounds["loss"][: len(again)]) == pytest.approx(list(again["loss"]))
    assert downloaded(page, "Figure", tmp_path).read_bytes().startswith(b"\x89PNG")

    own, truth = (page.locator(".user tbody tr").nth(row).locator("td").last for row in (0, 1))
    expect(own).to_have_text(truth.inner_text())
    enter(page, re.compile("truly"), "9")
    expect(own).not_to_have_text(truth.inner_text())

    enter(page, "Sample size n", "")
    press(page, "Play")
    page.get_by_text("type a number").wait_for()
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(plays).to_have_count(2)
    assert page.evaluate("document.querySelector('.dashboard').scrollWidth") <= 390
    press(page, "Remove")
    expect(plays).to_have_count(1)


def test_slow_work_can_be_cancelled_corrected_and_interrupted(page):
    status = page.locator(".status")
    choose(page, "Scenario", "design3")
    page.get_by_text("Design 3").wait_for()
    expect(page.get_by_label("Seed")).to_have_value("7")
    enter(page, "Sample size n", "100,000")
    press(page, "Play")
    expect(status).to_contain_text("Playing round 0")
    press(page, "Cancel")
    expect(status).to_have_text("Ready.")
    expect(page.locator(".play")).to_contain_text("No round yet")
    press(page, "Play")
    expect(status).to_contain_text("Playing round 0")
    enter(page, "Sample size n", "50")
    press(page, "Step")
    page.get_by_text("on 50 rows").wait_for()
    enter(page, "Sample size n", "100,000")
    press(page, "Play")
    expect(status).to_contain_text("Playing round 0")  # Ctrl-C comes now
