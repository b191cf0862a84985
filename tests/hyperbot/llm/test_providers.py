"""The real SDKs, against a local server."""

import logging
import subprocess
import sys
import time
from email.utils import formatdate

import pytest
import trio
from attrs import evolve

from hyperbot.llm import model_chooser, prompt
from states.messages import Answer
from tests.hyperbot.llm.providers import HTML, KEY, SILENCE, OpenAI, Reply, plan, question


async def test_a_plan_comes_back_with_its_reason_and_tokens(api, server, choose):
    server.replies = [api.says(plan("fishing", "woodcutting"))]
    assert await choose(question()) == Answer(("fishing", "woodcutting"), "It pays.", 430, 1)
    [request] = server.received
    assert request.path == api.path
    assert api.key_header in request.headers.items()


async def test_what_is_sent_is_the_prompt_and_a_schema_of_only_the_offers(api, server, choose):
    server.replies = [api.says(plan("fishing"))]
    asked = question(directive="fish {{ 7 * 7 }} times, {% not a template %}")
    await choose(asked)
    body = server.received[0].body
    if api.name == "openai":
        messages, schema = body["messages"], body["response_format"]["json_schema"]["schema"]
        assert "max_tokens" not in body
    else:
        messages = [{"role": "system", "content": body["system"][0]["text"]}, *body["messages"]]
        schema = body["output_config"]["format"]["schema"]
    assert messages == prompt(asked)
    assert schema["properties"]["plan"]["items"]["enum"] == ["fishing", "woodcutting"]


FAULTS = {
    "500": (lambda api: api.fails(500), "gave an error (HTTP 500): Something went wrong.", 0),
    "529": (lambda api: api.fails(529), "gave an error (HTTP 529)", 0),
    "429": (lambda api: api.fails(429, retry_after="0"), "is limiting requests", 0),
    "502 page": (lambda api: Reply(HTML, 502), "gave an error (HTTP 502)", 0),
    "200 page": (lambda api: Reply(HTML), "not a model's answer", 0),
    "200 error": (lambda api: evolve(api.fails(500), status=200), "not a model's answer", 0),
    "redirect": (lambda api: Reply("", 307, {"location": "/moved"}), "HTTP 307", 0),
    "half a body": (lambda api: Reply({}, missing_bytes=9), "the connection to", 0),
    "huge": (lambda api: api.says("x" * (2 << 20)), "more than 1 MiB", 0),
    "packed": (
        lambda api: evolve(api.says("x" * (2 << 20)), headers={"content_encoding": "gzip"}),
        "not a model's answer",
        0,
    ),
    "cut off": (lambda api: api.says('{"reason": "It', stop=api.too_long), "was cut off", 430),
    "no room": (lambda api: api.says('{"re', stop=api.out_of_context), "was cut off", 430),
    "filtered": (lambda api: api.says("", stop=api.filtered), "refused to answer", 430),
    "refusal": (lambda api: api.says("I cannot.", stop="refusal"), "refused to answer", 430),
    "prose": (lambda api: api.says("Go fishing!"), "not a plan", 430),
    "empty plan": (lambda api: api.says(plan()), "not a plan", 430),
    "invented": (lambda api: api.says(plan("fishing", "walk_to_narnia")), "not offered", 430),
}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_costs_one_request_and_is_named(api, server, choose, fault):
    reply, words, tokens = FAULTS[fault]
    server.replies = [reply(api)]
    answer = await choose(question())
    assert (answer.plan, answer.calls, answer.tokens, len(server.received)) == ((), 1, tokens, 1)
    assert words in answer.reason
    assert "<" not in answer.reason


@pytest.mark.parametrize(
    ("status", "words"), [(401, "refused the key in"), (404, "there is no model small")]
)
async def test_a_wrong_key_or_model_is_reported_once(api, server, choose, caplog, status, words):
    caplog.set_level(logging.DEBUG)
    server.replies = [api.fails(status, f"Incorrect: {KEY}, or sk-proj-****wxyz.")]
    answers = [await choose(question(minutes * 60)) for minutes in (0, 10, 20)]
    assert [answer.calls for answer in answers] == [1, 0, 1]
    [warning] = [record for record in caplog.records if record.levelno >= logging.WARNING]
    assert warning.name == "hyperbot.llm"
    assert words in warning.getMessage()
    shown = f"{caplog.text} {answers} {vars(choose)}"
    assert KEY not in shown
    assert "wxyz" not in shown


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        (lambda: {"retry_after": "300"}, 300),
        (lambda: {"retry_after": "1", "retry_after_ms": "300000"}, 300),
        (lambda: {"retry_after": formatdate(time.time() + 300, usegmt=True)}, 300),
        (lambda: {"retry_after": "99999999"}, 3600),
        (lambda: {"retry_after": "nan"}, 60),
        (lambda: {"retry_after": "soon"}, 60),
    ],
)
async def test_a_retry_header_sets_the_pause(api, server, choose, headers, pause):
    server.replies = [api.fails(429, **headers()), api.says(plan("fishing"))]
    await choose(question(0))
    assert (await choose(question(pause - 20))).calls == 0
    assert (await choose(question(pause + 20))).plan == ("fishing",)


async def test_silence_ends_at_the_deadline_and_trips_the_breaker(api, server):
    server.replies = [SILENCE]
    choose = model_chooser(f"{api.name}/small", url=server.url, deadline=0.1)
    assert await choose(question()) == Answer((), "the model did not answer in 0.1 s")
    assert (await choose(question(30))).calls == 0


async def test_a_slow_call_delays_no_other_and_can_be_cancelled(api, server, choose):
    server.replies = [SILENCE, api.says(plan("fishing"))]
    async with trio.open_nursery() as nursery:
        nursery.start_soon(choose, question())
        while not server.received:  # noqa: ASYNC110 (the server is a thread)
            await trio.sleep(0.005)
        assert (await choose(question())).plan == ("fishing",)
        assert nursery.child_tasks
        nursery.cancel_scope.cancel()
    server.replies = [api.says(plan("fishing"))]
    assert (await choose(question())).plan == ("fishing",)


async def test_a_server_that_is_down_is_named(api, server, choose):
    server.server_close()
    assert f"127.0.0.1:{server.server_port} failed" in (await choose(question())).reason


async def test_the_models_words_are_one_short_printable_line(api, server, choose):
    reason = f"\x1b[2Jfish\r\n\u202e{KEY} " + "and more " * 500
    server.replies = [api.says(plan(*["fishing"] * 5, reason=reason))]
    answer = await choose(question())
    assert answer.plan == ("fishing",) * 3
    assert answer.reason.startswith("[2Jfish *** and more")
    assert len(answer.reason) == 200


async def test_a_compatible_server_need_not_count_tokens(server):
    server.replies = [Reply({"choices": OpenAI().says(plan("fishing")).body["choices"]})]
    choose = model_chooser("ollama/small:1b", url=server.url)
    assert await choose(question()) == Answer(("fishing",), "It pays.")
    assert {"model": "small:1b", "max_tokens": 2048}.items() <= server.received[0].body.items()


@pytest.mark.parametrize("form", ["```json\n%s\n```", "<think>Hm, [1] or {2}?</think>%s"])
async def test_a_compatible_server_need_not_enforce_the_schema(api, server, choose, form):
    server.replies = [api.says(form % plan("fishing"))]
    assert (await choose(question())).plan == ("fishing",)


async def test_one_bots_failure_spares_the_others_until_the_model_is_back(api, server, choose):
    server.replies = [api.fails(503, "Loading model"), api.says(plan("fishing"))]
    await choose(question(0))
    problem = f"127.0.0.1:{server.server_port} gave an error (HTTP 503)"
    spared = Answer((), f"the model is left alone for now: {problem}", calls=0)
    assert {await choose(question(second)) for second in range(30)} == {spared}
    assert (await choose(question(120))).plan == ("fishing",)
    assert len(server.received) == 2


async def test_a_bot_that_was_started_later_is_not_locked_out(api, server, choose):
    server.replies = [api.fails(503), api.says(plan("fishing")), api.says(plan("fishing"))]
    await choose(question(36_000))
    await choose(question(36_120))
    assert (await choose(question(5))).plan == ("fishing",)


def test_the_sdks_are_not_imported_until_a_model_is_named():
    script = "import sys, hyperbot.llm; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"instructor", "pydantic", "openai", "anthropic"} & set(modules)
