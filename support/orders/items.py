from agents_app.guardrails.masking import mask, sensitive_numbers


def mask_items(text: str, *references: str) -> str:
    """Make an order's free text safe to store, sparing its own references where they pass for a card."""
    text = text.replace("\r\n", "\n")
    if (masked := mask(text)) == text:
        return masked
    return mask(text, {digits for reference in references for digits in sensitive_numbers(reference)})
