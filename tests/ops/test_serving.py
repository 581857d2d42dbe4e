import asyncio
import threading
import time
from types import SimpleNamespace
from urllib.request import urlopen

from channels.layers import get_channel_layer
from django.http import StreamingHttpResponse
from django.urls import path

from support.core.loop import submit
from support.core.push import MAX_AT_ONCE, listen, push, stop_listening

made, closed = [], threading.Event()


def endless():
    try:
        while True:
            made.append(1)
            yield b"x" * 2**20
    finally:
        closed.set()


urlpatterns = [path("endless", lambda request: StreamingHttpResponse(endless()))]


def test_a_stream_is_made_as_it_is_read_and_closed_when_its_reader_leaves(desk, settings):
    settings.ROOT_URLCONF = __name__
    with urlopen(f"{desk.url}/endless") as response:
        assert response.read(3) == b"xxx"
    assert closed.wait(10)
    assert len(made) < 50


def test_a_burst_of_notices_arrives_in_order_even_after_a_quiet_week(desk, monkeypatch):
    desk.chat().until("status")
    monkeypatch.setattr("channels.layers.time", SimpleNamespace(time=lambda: time.time() + 7 * 86400))
    layer, sends = get_channel_layer(), []
    send = layer.group_send
    monkeypatch.setattr(layer, "group_send", lambda *arguments: sends.append(1) or send(*arguments))

    async def burst(count):
        heard = asyncio.Queue()
        listen("here", heard.put_nowait)
        for number in range(count):
            push("here", {"number": number})
            push("elsewhere", {"number": -1})
        numbers = [(await heard.get())["number"] for _ in range(count)]
        stop_listening("here", heard.put_nowait)
        return numbers

    assert submit(burst(MAX_AT_ONCE)).result(10) == list(range(MAX_AT_ONCE))
    assert len(sends) == 2
