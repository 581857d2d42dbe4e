import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.chat import watch
from support.chat.models import ChatSettings

# What a careless shop's stylesheet would do to a widget that is not isolated from it.
_STYLE = "switchboard-chat, button, dialog, iframe { display: none !important } * { letter-spacing: 1px }"


class _ShopPages(BaseHTTPRequestHandler):
    def do_GET(self):
        shop, is_style = self.server, self.path == "/shop.css"
        page = (
            '<!doctype html><html lang="en"><title>Shop</title>'
            '<meta name="viewport" content="width=device-width">'
            '<link rel="stylesheet" href="/shop.css"><main><h1>Shop</h1><a href="/next">Next page</a></main>'
            f'<script src="{shop.desk_url}/widget.js" {shop.attributes}></script></html>'
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/css" if is_style else "text/html")
        self.send_header(
            "Content-Security-Policy",
            f"default-src 'none'; style-src 'self'; img-src 'self'; script-src {shop.desk_url}; "
            f"frame-src {shop.desk_url}; require-trusted-types-for 'script'",
        )
        self.end_headers()
        self.wfile.write((_STYLE if is_style else page).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def shop(desk):
    """A listed site, other than the desk's. Its pages have the widget's tag, with `attributes` in it."""
    shop = ThreadingHTTPServer(("127.0.0.1", 0), _ShopPages)
    shop.desk_url, shop.attributes, shop.url = desk.url, "", f"http://localhost:{shop.server_port}"
    ChatSettings.objects.create(pk=1, origins=shop.url)
    threading.Thread(target=shop.serve_forever, args=[0.01], daemon=True).start()
    yield shop
    shop.shutdown()
    shop.server_close()


@pytest.fixture
def quick_watch(monkeypatch):
    monkeypatch.setattr(watch, "INTERVAL_SECONDS", 0.05)
