"""The page itself, in headless Chromium."""

import re
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from hyperbot.web import ReplayView
from states.messages import Disconnected
from tests.hyperbot.journals import REASON
from tests.hyperbot.web.hosting import PATIENCE, Puppet

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SILENT = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
)
MARKUP = "<img src=x><b>&amp;"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=SILENT)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, loop):
    """It fails the test if a script throws, or if the page breaks its own policy."""
    page = browser.new_page(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
    page.set_default_timeout(1000 * PATIENCE)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    yield page
    page.close()
    assert problems == []


def lit(page, ending):
    return page.locator(f'#chart .active[data-state$="{ending}"]')


def test_the_lit_state_follows_the_bot_into_banking_and_back(page, loop, view, client):
    bot = Puppet(loop, view, goal="woodcutting")
    bot.play_until(lambda agent: agent.state.endswith("travelling.leg.moving"))
    page.goto(client.url)
    expect(lit(page, "gathering.travelling")).to_be_in_viewport()
    expect(page.locator("#chart .taken")).to_have_count(1)  # the way into the folded state
    expect(page.locator("#map .leg")).to_have_count(1)
    expect(page.locator('#map [data-sort="woodcutting"]')).not_to_have_count(0)

    bot.play_until(lambda agent: agent.state.startswith("banking.walking"))
    expect(lit(page, "banking.walking")).to_be_in_viewport()
    expect(lit(page, "travelling")).to_have_count(0)
    expect(page.locator("#slots li")).to_have_count(28)
    expect(page.locator("#slots .full")).to_have_count(25)
    expect(page.locator("#detail .yes")).to_contain_text(["bag_nearly_full"])
    for mark in (".span", ".lock", ".tick.normal", ".tick.fast"):
        expect(page.locator(f"#timeline {mark}")).not_to_have_count(0)

    bot.play_until(lambda agent: agent.state.endswith("rolling"))
    expect(lit(page, "working.rolling")).to_be_in_viewport()
    page.locator("#outline").get_by_text("agent").click()
    expect(page.locator("#chart .folded.active")).to_have_text(re.compile("skilling"))
    expect(page.locator('#chart .folded[data-state$=".banking"]:not(.active)')).to_have_count(1)


def test_an_order_takes_effect(page, loop, view, client):
    bot = Puppet(loop, view, autonomy=False)
    bot.play_until(lambda agent: agent.state == "standing_by")
    page.goto(client.url)
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#doing")).not_to_contain_text("paused")
    page.locator("#goal").fill("exploraton")
    page.locator("#goal").press("Enter")
    expect(page.locator("#reply")).to_contain_text("exploration")
    page.locator("#goal").fill("exploration")
    page.get_by_role("button", name="Set goal").click()
    expect(page.locator("#doing")).to_contain_text("exploration")
    assert str(bot.agent.goal.goal) == "exploration"


def test_the_worst_comes_first_and_markup_stays_text(page, loop, view, client):
    Puppet(loop, view, name="0 is well").play(10)
    bot = Puppet(loop, view, name=MARKUP)
    bot.play_until(lambda _: bot.scorecard.decisions["model"])
    bot.send(Disconnected(MARKUP))
    page.goto(client.url)
    expect(page.locator("#rows .name")).to_have_text([MARKUP, "0 is well"])
    expect(page.locator("#rows .trouble").first).to_contain_text(MARKUP)

    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("#name")).to_have_text(MARKUP)
    page.locator("#notes button", has=page.locator(".by-model")).click()
    expect(page.locator("#detail pre").last).to_contain_text(REASON)
    expect(page.locator("#detail")).to_contain_text(re.compile("Tokens420.*Prompt.*is_dead", re.S))
    expect(page.locator("#timeline .call")).to_have_count(1)
    expect(page.locator("main img, #detail p b, #detail pre b")).to_have_count(0)

    page.set_viewport_size({"width": 360, "height": 700})
    for address in ("#fleet", f"#bot={quote(MARKUP)}"):
        page.goto(client.url + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_scrubber_moves_through_a_replay(page, loop, journal):
    client = loop.serve(ReplayView(journal))
    steps = client.json("api/about")["replay"]["steps"]
    state = client.json(f"api/steps/{steps - 1}")["row"]["state"]
    page.goto(client.url)
    position = page.locator("#position")
    expect(position).to_contain_text(f"step 1 of {steps}")
    expect(page.locator("#verdict")).to_contain_text("The commands are the same")
    expect(page.locator("#orders")).to_be_hidden()

    page.locator("#scrubber").fill(str(steps - 1))
    expect(page.locator("#doing")).to_contain_text(state)
    expect(page.locator("#slots .full")).not_to_have_count(0)
    page.get_by_label("Step back").click()
    expect(position).to_contain_text(f"step {steps - 1} of")
    page.keyboard.press("ArrowRight")
    expect(position).to_contain_text(f"step {steps} of")
    page.get_by_label("Previous decision").click()
    expect(page.locator("#detail")).to_contain_text("choosing → ")

    page.locator("#scrubber").fill("0")
    expect(page.locator("#doing")).to_contain_text("offline")
    expect(page.locator("#slots .full")).to_have_count(0)
