"""Answer a judge's question by looking for its words in the text."""

import json

from .words import examples, keywords

_ABOUT_THE_TEXT = keywords("message, text, reply, answer, agent, contain, mention, say, 消息, 回复, 是否")


def verdict(question: str, case: str) -> str:
    written = keywords(json.loads(case)["text"])
    sought = [keywords(example) for example in examples(question)]
    sought = sought or [{word} for word in keywords(question) - _ABOUT_THE_TEXT]
    if any(words and words <= written for words in sought):
        return "YES. The rehearsal model only matched words: the text has some from the question."
    return "NO. The rehearsal model only matched words: the text has none from the question."
