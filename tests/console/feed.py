"""The console's socket, as a logged-in browser opens it."""

import time
from urllib.parse import quote

from websockets.sync.client import connect


def staff_socket(desk, client, path, origin=None):
    cookies = {"Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())}
    url = f"{desk.url.replace('http', 'ws')}/{path}"
    return connect(url, origin=origin or desk.url, additional_headers=cookies, proxy=None)


def feed(desk, client, page, origin=None, language="en"):
    return staff_socket(desk, client, f"ws/console?page={quote(page)}&language={language}", origin)


def read_until(socket, text):
    deadline = (
        time.monotonic() + 10
    )  # For all of it, since the server's pulse would renew one for each frame.
    while text not in (html := socket.recv(max(0, deadline - time.monotonic()))):
        pass
    return html
