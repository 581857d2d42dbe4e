"""Count the misses and false alarms of masking, and the wrong answers of `identify_language`.

    python benchmarks/masking.py DATA

DATA holds the public data sets that docs/masking.md lists. The output is Markdown.
"""

import argparse
import csv
import gettext
import json
import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any, get_args

import django
import phonenumbers
from stdnum import ean, iban, luhn, numdb
from stdnum.cn import ric

from agents_app.guardrails import personal_data
from agents_app.guardrails.language import LANGUAGES, identify_language
from agents_app.guardrails.masking import digits_of, mask

KINDS = get_args(personal_data.Kind)
GENERATED = 2000
MESSAGE_SETS = ("banking77", "clinc150", "hint3")
FRAMES = ("{}", "It is {}, thanks.", "就是{}请查一下")  # None says what the number is.
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
PRESIDIO = {
    "CREDIT_CARD": "card",
    "US_SSN": "ID",
    "IBAN_CODE": "iban",
    "PHONE_NUMBER": "phone",
    "EMAIL_ADDRESS": "email",
}
CARDS = (
    *(("4", 13), ("4", 16), ("4", 19), ("51", 16), ("55", 16), ("2221", 16), ("34", 15), ("37", 15)),
    *(("36", 14), ("3528", 16), ("6011", 16), ("65", 16), ("62", 16), ("62", 19), ("2200", 16), ("6759", 12)),
)
REGIONS = ("US", "GB", "DE", "FR", "ES", "IT", "NL", "JP", "KR", "AU", "IN", "BR", "RU", "MX", "SG")
LOCALES = {"zh": ("zh_Hans", "zh_Hant"), "pt": ("pt", "pt_BR")}
UNLISTED = ("bg", "ca", "cs", "da", "el", "fa", "fi", "gl", "he", "hr", "hu", "mr", "ms", "nb", "ro", "ur")

Sample = tuple[str, str, str]  # The kind, the value, and a text that holds it.
rng = random.Random(0)


def read_rows(folder: Path) -> Iterator[dict[str, str]]:
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from csv.DictReader(file)


def read_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_values(path: Path, *keys: str) -> list[str]:
    """The distinct strings under these keys, at any depth of a JSON file."""
    values: set[str] = set()

    def collect(item: dict[str, Any]) -> dict[str, Any]:
        for value in filter(None, map(item.get, keys)):
            values.update(value if isinstance(value, list) else [value])
        return item

    json.loads(path.read_bytes(), object_hook=collect)
    return sorted(values)


def messages(folder: Path) -> list[str]:
    return [next(iter(row.values())) for row in read_rows(folder)]


def draw(count: int, alphabet: str = string.digits) -> str:
    return "".join(rng.choices(alphabet, k=count))


def in_fours(number: str, gap: str = " ") -> str:
    return gap.join(re.findall(".{1,4}", number))


def respelt(number: str) -> str:
    return rng.choice(
        [number, in_fours(number), in_fours(number, "-"), number.lower(), number.translate(WIDE)]
    )


def new_card() -> str:
    prefix, length = rng.choice(CARDS)
    body = prefix + draw(length - len(prefix) - 1)
    return respelt(body + luhn.calc_check_digit(body))


def new_chinese_id() -> str:
    born = date(1930, 1, 1) + timedelta(days=rng.randrange(34000))
    body = f"{rng.choice(['11', '31', '44', '51', '62', '65'])}{draw(4)}{born:%Y%m%d}{draw(3)}"
    return respelt(body + ric.calc_check_digit(body + "0"))


def new_iban() -> str:
    _, country, _, properties, _ = rng.choice(numdb.get("iban").prefixes)
    alphabets = {
        "n": string.digits,
        "a": string.ascii_uppercase,
        "c": string.digits * 9 + string.ascii_uppercase,
    }
    fields = re.findall(r"(\d+)!(\w)", properties["bban"])
    account = "".join(draw(int(count), alphabets[kind]) for count, kind in fields)
    return respelt(country + iban.calc_check_digits(f"{country}00{account}") + account)


def new_phone(regions: Iterable[str], style: int) -> str:
    """The library's example of a mobile or landline number, with other last digits."""
    line = rng.choice([phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE])
    number = phonenumbers.example_number_for_type(rng.choice(list(regions)), line)
    assert number is not None
    number.national_number = int(str(number.national_number)[:-4] + draw(4))
    return phonenumbers.format_number(number, style)


def framed(kind: str, values: Iterable[str]) -> list[Sample]:
    return [(kind, value, rng.choice(FRAMES).format(value)) for value in values]


def sensitive_samples(data: Path) -> Iterator[tuple[str, list[Sample]]]:
    rows = read_lines(data / "presidio-pii/with_pii.jsonl")
    for entity, kind in PRESIDIO.items():
        spans = [(span, row["full_text"]) for row in rows for span in row["spans"]]
        samples = [
            (kind, span["entity_value"], text) for span, text in spans if span["entity_type"] == entity
        ]
        yield f"presidio-pii, {entity}", samples
    phones = read_values(data / "ecom-bench-zh/users_info.json", "电话号码")
    yield "ecom-bench-zh, phones", framed("phone", phones)
    styles = phonenumbers.PhoneNumberFormat
    generators: list[tuple[str, str, Callable[[], str]]] = [
        ("cards", "card", new_card),
        ("Chinese ID numbers", "ID", new_chinese_id),
        ("IBANs", "iban", new_iban),
        ("Chinese phones", "phone", lambda: new_phone(["CN"], styles.NATIONAL)),
        ("phones, international form", "phone", lambda: new_phone(REGIONS, styles.INTERNATIONAL)),
        ("phones, national form", "phone", lambda: new_phone(REGIONS, styles.NATIONAL)),
    ]
    for name, kind, generate in generators:
        yield f"generated {name}", framed(kind, [generate() for _ in range(GENERATED)])


def is_hidden(kind: str, value: str, text: str) -> bool:
    """Whether all of the value is caught, in the order of a real message: masking, then the rules."""
    masked = mask(text)
    if kind in KINDS:
        spans = personal_data.find(KINDS, masked)
        return any(found == kind and value in masked[start:end] for start, end, found in spans)
    before, _, after = text.partition(value)
    label = "[ID ••••]" if kind == "ID" else f"[card ••••{digits_of(value)[-4:]}]"
    return masked.startswith(mask(before) + label) and masked.endswith(mask(after))


def identifiers(data: Path) -> Iterator[tuple[str, list[str]]]:
    bitext = {row["entity_value"] for row in read_rows(data / "bitext") if row["entity_type"].endswith("_id")}
    yield "bitext", sorted(bitext)
    yield "tau2-retail", read_values(data / "tau2-retail/db.json", "order_id", "tracking_id")
    shop = data / "ecom-bench-zh"
    yield (
        "ecom-bench-zh",
        read_values(shop / "orders.json", "订单ID") + read_values(shop / "logistics.json", "物流单号"),
    )
    yield "shop-orders", sorted({row["Name"] for row in read_rows(data / "shop-orders")})
    for length in (10, 11, 12, 13, 16, 18):
        yield f"generated, {length} random digits", [draw(length) for _ in range(GENERATED)]
    yield "generated, 20 random digits in fours", [in_fours(draw(20)) for _ in range(GENERATED)]
    usps = ["9400" + draw(17) for _ in range(GENERATED)]
    yield "generated, USPS in fours", [in_fours(body + ean.calc_check_digit(body)) for body in usps]


def alarms(texts: Iterable[str], spared: bool = False) -> tuple[int, int]:
    """How many texts masking changes, and how many a rule on all three kinds would."""
    masked = found = 0
    for text in texts:
        known = [digits_of(text)] if spared else []
        masked += mask(text, known) != text
        found += bool(personal_data.find(KINDS, text, known))
    return masked, found


def translations(locales: Iterable[str]) -> list[str]:
    """Django's own translated strings, without their placeholders and markup."""
    texts = set()
    for locale in locales:
        for path in Path(django.__file__).parent.glob(f"**/locale/{locale}/LC_MESSAGES/*.mo"):
            with path.open("rb") as file:
                catalogue = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
            texts |= {text for key, text in catalogue.items() if key and isinstance(key, str) and key != text}
    return sorted({re.sub(r"%(\(\w+\))?\w|\{\w*\}|<[^>]*>", "", text) for text in texts})


def language_samples(data: Path) -> Iterator[tuple[str, list[tuple[str | None, str]]]]:
    for name in ("bitext", *MESSAGE_SETS):
        yield f"{name} (en)", [("en", text) for text in messages(data / name)]
    tasks = "".join(read_values(data / "ecom-bench-zh/tasks.json", "instruction"))
    goals = sorted(set(re.findall(r"<意图.>\s*(.+)", tasks)))
    names = read_values(data / "ecom-bench-zh/products.json", "商品名称")
    yield "ecom-bench-zh, goals and products (zh)", [("zh", text) for text in goals + names]
    for code in LANGUAGES:
        if code != "en":
            yield f"Django ({code})", [(code, text) for text in translations(LOCALES.get(code, [code]))]
    yield f"Django, {len(UNLISTED)} unlisted languages", [(None, text) for text in translations(UNLISTED)]


def print_table(heads: list[str], rows: Iterable[Iterable[object]]) -> None:
    for row in [heads, ["---"] * len(heads), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print()


def language_row(name: str, samples: list[tuple[str | None, str]]) -> list[object]:
    counts: Counter[str] = Counter()
    for expected, text in samples:
        answer = identify_language(text)
        counts["wrong"] += answer not in (None, expected)
        counts["none"] += answer is None
        if len(text) >= 30:
            counts.update(long=1, long_none=answer is None)
    shares = [counts["none"] / len(samples), counts["long_none"] / counts["long"]]
    return [name, len(samples), counts["wrong"], *(f"{share:.0%}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print_table(
        ["Values", "Count", "Caught whole"],
        ([name, len(rows), sum(is_hidden(*row) for row in rows)] for name, rows in sensitive_samples(data)),
    )
    print_table(
        [
            "Order and tracking numbers",
            "Count",
            "Masked",
            "Found by a rule",
            "Masked, if known",
            "Found, if known",
        ],
        ([name, len(rows), *alarms(rows), *alarms(rows, spared=True)] for name, rows in identifiers(data)),
    )
    plain = {name: messages(data / name) for name in ("bitext", *MESSAGE_SETS)}
    plain["presidio-pii, without"] = [
        row["full_text"] for row in read_lines(data / "presidio-pii/without_pii.jsonl")
    ]
    print_table(
        ["Messages", "Count", "Masked", "Found by a rule"],
        ([name, len(rows), *alarms(rows)] for name, rows in plain.items()),
    )
    print_table(
        ["Texts", "Count", "Wrong", "None", "None, at 30 characters or more"],
        (language_row(name, rows) for name, rows in language_samples(data)),
    )


if __name__ == "__main__":
    main()
