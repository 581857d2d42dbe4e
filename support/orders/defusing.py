"""Make the export's guard against spreadsheet formulas reversible.

defusedcsv puts an apostrophe before a value that starts like a formula, and escapes its bars.
"""

import re

_LOOKS_DEFUSED = re.compile(r"'+(?:[@+\-=%]|\\\|)")


def keep_apostrophe(text: str) -> str:
    """Double an apostrophe of the value's own, which `restore` would take for defusedcsv's."""
    return f"'{text}" if _LOOKS_DEFUSED.match(text) else text


def restore(text: str) -> str:
    if not _LOOKS_DEFUSED.match(text):
        return text
    return text[1:] if text.startswith("''") else text[1:].replace("\\|", "|")
