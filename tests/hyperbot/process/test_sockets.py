"""Servers that misbehave."""

import shutil
import ssl
import subprocess
import traceback
from contextlib import suppress
from functools import partial

import pytest
import trio
from trio_websocket import ConnectionClosed, serve_websocket

from hyperbot import Bot, LoginError, sockets
from hyperbot.recorder import Recorder
from hyperscape.codec import MAX_FRAME_BYTES, encode
from hyperscape.traces import TraceWriter, read_trace
from hyperscape.versions import COMMON

TOKEN = "planted.secret+token/123"


async def refusal_at(url):
    with pytest.raises(LoginError) as caught:
        await Bot(token=TOKEN).play(url)
    assert "secret" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


async def refusal(nursery, handler, tls=None):
    server = await nursery.start(partial(serve_websocket, handler, "127.0.0.1", 0, tls))
    return await refusal_at(f"{'wss' if tls else 'ws'}://127.0.0.1:{server.port}/ws")


def sending(*frames):
    async def handler(request):
        socket = await request.accept()
        with suppress(ConnectionClosed):
            for frame in frames:
                await socket.send_message(frame)
            await socket.get_message()

    return handler


@pytest.mark.parametrize(("status", "hint"), [(404, "usually /ws"), (403, "not as a WebSocket")])
async def test_a_web_server_is_not_a_game_server(nursery, status, hint):
    reason = await refusal(nursery, lambda request: request.reject(status))
    assert f"HTTP {status}" in reason and hint in reason


async def test_an_oversized_frame_closes_the_connection(nursery):
    assert "size" in await refusal(nursery, sending(bytes(MAX_FRAME_BYTES + 1)))


async def test_rubbish_is_skipped_and_silence_ends_the_wait(nursery, clock):
    assert "silent" in await refusal(nursery, sending("text", b"\xff\x00", b""))


@pytest.mark.parametrize("spelling", [TOKEN, "planted.secret%2Btoken%2F123"])
async def test_a_server_that_quotes_the_token_is_not_quoted(nursery, spelling):
    async def handler(request):
        await (await request.accept()).aclose(4001, f"bad token {spelling}")

    assert await refusal(nursery, handler) == "bad token ***"


async def test_a_token_that_is_quoted_before_any_snapshot_is_not_recorded(nursery, tmp_path):
    handler = sending(encode(COMMON.ids["kick"], f"bad token {TOKEN}"))
    server = await nursery.start(partial(serve_websocket, handler, "127.0.0.1", 0, None))
    with TraceWriter(tmp_path / "trace") as writer, pytest.raises(LoginError):
        await Bot(token=TOKEN, watchers=[Recorder(writer)]).play(f"ws://127.0.0.1:{server.port}/ws")
    (kick,) = read_trace(tmp_path / "trace")
    assert kick.content.endswith(b"bad token " + b"x" * len(TOKEN))


@pytest.mark.parametrize(
    ("scheme", "reply", "cause"),
    [
        ("ws", b"", "or hung up"),
        ("ws", b"SSH-2.0\r\n\r\n", "does not speak WebSocket"),
        ("wss", b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not speak TLS"),
    ],
)
async def test_another_kind_of_server_is_named_without_a_wait(nursery, scheme, reply, cause):
    async def handler(stream):
        await stream.receive_some()
        await stream.send_all(reply)

    (listener,) = await nursery.start(partial(trio.serve_tcp, handler, 0, host="127.0.0.1"))
    assert cause in await refusal_at(f"{scheme}://127.0.0.1:{listener.socket.getsockname()[1]}/ws")


async def test_a_server_that_never_accepts_is_given_up(nursery, clock):
    async def handler(request):
        await trio.sleep_forever()

    assert "did not answer" in await refusal(nursery, handler)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
@pytest.mark.parametrize(
    ("address", "is_trusted", "outcome"),
    [
        ("127.0.0.1", False, "certificate is not trusted"),
        ("127.0.0.2", True, "address mismatch"),
        ("127.0.0.1", True, "it got through"),
    ],
)
async def test_a_certificate_is_verified(
    nursery, tmp_path, monkeypatch, address, is_trusted, outcome
):
    pem = tmp_path / "server.pem"
    options = "-x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext"
    command = ["openssl", "req", *options.split(), f"subjectAltName=IP:{address}"]
    await trio.run_process([*command, "-keyout", pem, "-out", pem], stderr=subprocess.DEVNULL)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    monkeypatch.setattr(sockets, "_tls", sockets._tls.__wrapped__)
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))

    async def handler(request):
        await (await request.accept()).aclose(4001, "it got through")

    assert outcome in await refusal(nursery, handler, tls)
