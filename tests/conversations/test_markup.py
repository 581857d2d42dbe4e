import re

import pytest

from support.conversations.markup import message_html


@pytest.mark.parametrize(
    ("kind", "text", "links"),
    [
        ("operator", "请看https://shop.example/a?b=1&c=2。谢谢", ["https://shop.example/a?b=1&amp;c=2"]),
        (
            "operator",
            'See (http://a.example/x). http://b.example/"onclick="<b>',
            ["http://a.example/x", "http://b.example/"],
        ),
        (
            "agent",
            "[http://a.example](http://b.example), `http://c.example`, http://d.example.",
            ["http://b.example", "http://d.example"],
        ),
        ("customer", "https://bait.example <b>", []),
    ],
)
def test_only_the_shops_own_addresses_become_links(kind, text, links):
    html = message_html(kind, text)
    assert re.findall(r'href="(.*?)"', html) == links
    assert "<b>" not in html
