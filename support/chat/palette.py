"""The shades of the shop's colour, each with the contrast that WCAG asks of it."""

from collections.abc import Sequence

Colour = tuple[int, ...]

TEXT_CONTRAST = 4.6  # AA, with a little to spare.
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
# For each theme of tokens.css: --surface, --sunken, and the way to go for more contrast with them.
_THEMES = ((WHITE, (239, 241, 244), BLACK), ((26, 29, 36), (38, 42, 51), WHITE))


def palette(colour: str) -> dict[str, str]:
    """CSS variables, by name, for a colour such as #4353d8."""
    brand = tuple(bytes.fromhex(colour.removeprefix("#")))
    text, away = (WHITE, BLACK) if _contrast(brand, WHITE) >= 4.5 else (BLACK, WHITE)
    washes, inks, edges = [], [], []
    for surface, sunken, stronger in _THEMES:
        washes.append(wash := _mix(surface, brand, 0.1))
        inks.append(_readable(brand, [sunken, wash], stronger))
        # An outline, for a colour that would vanish into the page.
        edges.append(brand if _contrast(brand, surface) >= 1.4 else _mix(surface, stronger, 0.3))
    themed = {"--brand-wash": washes, "--brand-ink": inks, "--brand-edge": edges}
    plain = {"--brand": brand, "--brand-pressed": _mix(brand, away, 0.15), "--on-brand": text}
    return {name: _hex(shade) for name, shade in plain.items()} | {
        name: f"light-dark({_hex(light)}, {_hex(dark)})" for name, (light, dark) in themed.items()
    }


def _readable(colour: Colour, backgrounds: Sequence[Colour], stronger: Colour) -> Colour:
    shades = (_mix(colour, stronger, step / 50) for step in range(51))
    return next(
        shade for shade in shades if all(_contrast(shade, each) >= TEXT_CONTRAST for each in backgrounds)
    )


def _mix(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(own + (theirs - own) * share) for own, theirs in zip(colour, other, strict=True))


def _contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted([_luminance(one), _luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Colour) -> float:
    shares = [value / 255 for value in colour]
    red, green, blue = (
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in shares
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
