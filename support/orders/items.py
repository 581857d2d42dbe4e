from agents_app.guardrails.masking import digits_of, mask
from support.core.sheets import Cell

from .defusing import restore


def mask_items(text: str, *references: str) -> str:
    """Make an order's free text safe to store, sparing its own references where they pass for a card."""
    text = text.replace("\r\n", "\n")
    if (masked := mask(text)) == text:
        return masked
    return mask(text, set(map(digits_of, references)))


def one_line(cell: Cell) -> str:
    return " ".join(restore(str(cell)).split())
