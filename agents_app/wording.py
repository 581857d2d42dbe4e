"""Marks for sentences that people read, in code that must not import Django."""


def gettext_noop(text: str) -> str:
    """For a sentence that is stored in English, and put into the reader's language when it is shown."""
    return text
