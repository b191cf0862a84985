"""What people type: durations, goals, URLs, variables and rosters."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperbot import ConfigError
from hyperbot.config import ServerUrl, parse_duration, settings_from
from hyperbot.roster import parse_roster, read_roster
from machines import GOAL_NAMES, Gather, GoalError, parse_goal

SAMPLE = Path(__file__).parents[3] / "examples" / "roster.toml"
URL = 'url = "ws://example.invalid/ws"\n'
ADA = URL + '[[bot]]\nname = "Ada"\n'


def spliced(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("45M", 2700), (" 1.5 h ", 5400), ("1h30m", 5400)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "90", "0s", "-5m", "1e3s", "infh", "5ms", "1,5h", "9" * 99 + "s"]
)
def test_bad_durations(text):
    with pytest.raises(ConfigError, match="such as 90s"):
        parse_duration(text)


@given(spliced("1", "90", ".", "s", "m", "h", " ", "-", "²"))
def test_any_duration_is_positive_or_refused(text):
    with suppress(ConfigError):
        assert 0 < parse_duration(text) < float("inf")


@given(spliced(*GOAL_NAMES, ":", "oak", "15", "0", "fresh_catch", "goblin", "²"))
def test_any_goal_is_refused_or_reads_back_as_itself(text):
    with suppress(GoalError):
        for goal in parse_goal(text):
            assert parse_goal(str(goal)) == (goal,)


@given(spliced("ws://", "wss://", "host", ":", "99999", "/ws", "[", "::1]", "@", "#", "."))
def test_any_url_is_read_or_refused_without_showing_its_token(text):
    try:
        url = ServerUrl.parse(f"{text}?authToken=planted")
    except ConfigError as error:
        assert "planted" not in str(error)
    else:
        assert "planted" not in f"{url} {url!r}"
        assert ServerUrl.parse(url.public).public == url.public


def test_variables_set_the_ticks_and_the_autonomy():
    settings = settings_from(
        {
            "AGENT_TICK_INTERVAL_MS": "5000",
            "AGENT_FAST_TICK_INTERVAL_MS": " 500 ",
            "EMBEDDED_AGENT_AUTONOMY_ENABLED": "False",
        }
    )
    assert (settings.tick, settings.fast_tick, settings.autonomy) == (5, 0.5, False)
    assert settings_from({"AGENT_TICK_INTERVAL_MS": "1000"}).fast_tick == 1


def test_a_bots_keys_outrank_the_command_line_which_outranks_the_rosters():
    entries = read_roster(SAMPLE, {"goals": (Gather("fishing"),)}).entries
    assert [entry.name for entry in entries] == ["Ada", "Ben", "Miner1", "Miner2", "Miner3"]
    assert [str(entry.goals[0]) for entry in entries[:3]] == ["woodcutting:15", "fishing", "mining"]
    assert len(read_roster(SAMPLE).entries[1].goals) == 4


def test_the_manuals_roster_is_valid():
    page = (SAMPLE.parents[1] / "docs" / "fleet.md").read_bytes()
    entries = parse_roster(page.split(b"```toml")[1].split(b"```")[0], {}).entries
    assert [entry.token_env for entry in entries] == ["ADA_TOKEN", None, None, None]


def test_a_roster_may_be_saved_on_windows():
    windows = b"\xef\xbb\xbf" + SAMPLE.read_text().replace("\n", "\r\n").encode()
    assert parse_roster(windows, {}) == read_roster(SAMPLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ADA + 'gaols = ["mining"]', "bot 1: unknown key 'gaols': did you mean 'goals'"),
        (ADA + 'goals = ["minning"]', "bot 1: 'goals': unknown goal .* 'mining'"),
        (ADA + "goals = [1]", "'goals': it must be text"),
        (ADA + 'autonomy = "no"', "'autonomy': it must be true or false"),
        (ADA + "stagger = 1", "above the first"),
        (ADA + 'token = "planted"', "secrets do not belong"),
        (ADA + 'token_env = "ey.planted"', "name of a variable"),
        (ADA + 'url = "ws://h/ws?authToken=planted"', "it holds a token"),
        (ADA + 'count = 2\ntoken_env = "T"', "makes guests"),
        (ADA + '[[bot]]\nname = "ada"', "bot 2: the name 'ada' is used twice"),
        (URL + '[bot]\nname = "Ada"', "double brackets"),
        (URL + '[[bots]]\nname = "Ada"', "did you mean 'bot'"),
        ('[[bot]]\nname = "Ada"', "no 'url'"),
        (URL, "no bot"),
        (ADA + "llm = planted", "not valid TOML.*line 4"),
        pytest.param("a = " + "[" * 50_000, "not valid TOML", id="deep"),
        pytest.param("#" * 2_000_000, "larger than", id="large"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, cause):
    (path := tmp_path / "bots.toml").write_text(text)
    with pytest.raises(ConfigError, match=f"bots.toml: .*{cause}") as caught:
        read_roster(path)
    assert "planted" not in str(caught.value)


KEYS = [
    "url",
    "name",
    "goals",
    "count",
    "stagger",
    "bot",
    "llm",
    "autonomy",
    "token_env",
    "calls_per_hour",
    "character",
]
VALUES = [
    '"Ada"',
    '""',
    "3",
    "-1",
    "nan",
    "true",
    "[]",
    '["mining"]',
    "[[]]",
    "{}",
    "[{}]",
    "1979-05-27",
    '"ws://h"',
    '"off"',
]
LINES = st.just("[[bot]]") | st.builds(
    "{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES)
)


@given(st.binary() | st.lists(LINES, max_size=4).map(lambda x: (ADA + "\n".join(x)).encode()))
def test_any_roster_is_read_or_refused(content):
    with suppress(ConfigError):
        assert all(entry.name and entry.url for entry in parse_roster(content, {}).entries)
