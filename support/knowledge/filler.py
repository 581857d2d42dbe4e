"""Words that a question has whatever it is about."""

import re

_ENGLISH = """
a about after again all also am an and any anyone anything are aren't as at be because been before being but
by can can't cannot cant could couldn't did didn't didnt do does doesn't doing don't dont for from get gets
getting give got had has hasn't have haven't having he hello her here hey hi him his how i i'd i'll i'm i've
if im in into is isn't it it's its just kindly know let like long many may me might much must my need needs
of ok okay on or our please pls really she should so some someone something such take takes tell than thank
thanks that that's the their them then there there's these they this those to too u us very want wanted was
wasn't we were what what's whats when where where's which who who's why will with won't would you you're
your yours
"""
ENGLISH_FILLER = frozenset(_ENGLISH.split())

CHINESE_FILLER = re.compile(
    "为什么|怎么样|怎么办|是不是|有没有|能不能|可不可以|什么|怎么|怎样|如何|请问|可以|是否|能否|哪里|哪些|哪个|多少"
    "|你们|我们|你好|您好|谢谢|一下|一个|这个|那个|我想|我要|帮我|告诉我|知道|需要"
)
CHINESE_PARTICLES = frozenset("的了吗呢吧啊呀么我你您他她它是在有要想能会和与请这那就都还也把给")
"""Mostly filler, but also parts of words, as in 会员 and 美的. So they may match, and are not missed."""
