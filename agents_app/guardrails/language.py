"""Tell what language a text is in: for rules, and for fixed messages, which come in English and Chinese."""

import re
import threading
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any, Literal

from agents_app.wording import gettext_noop

Language = Literal["en", "zh"]

LANGUAGES: dict[str, str] = {
    "ar": gettext_noop("Arabic"),
    "zh": gettext_noop("Chinese"),
    "nl": gettext_noop("Dutch"),
    "en": gettext_noop("English"),
    "fr": gettext_noop("French"),
    "de": gettext_noop("German"),
    "hi": gettext_noop("Hindi"),
    "id": gettext_noop("Indonesian"),
    "it": gettext_noop("Italian"),
    "ja": gettext_noop("Japanese"),
    "ko": gettext_noop("Korean"),
    "pl": gettext_noop("Polish"),
    "pt": gettext_noop("Portuguese"),
    "ru": gettext_noop("Russian"),
    "es": gettext_noop("Spanish"),
    "sv": gettext_noop("Swedish"),
    "th": gettext_noop("Thai"),
    "tr": gettext_noop("Turkish"),
    "uk": gettext_noop("Ukrainian"),
    "vi": gettext_noop("Vietnamese"),
}

_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\\u3041-\\u30fa]")
_WORD = re.compile(r"(?<![\w-])[A-Za-z']{2,}(?![\w-])", re.ASCII)

_HANGUL = re.compile("[\uac00-\ud7a3]")
_THAI = re.compile("[\u0e01-\u0e3e\u0e40-\u0e4e]")
# Anything but these scripts and their punctuation is cut into words at spaces.
_TOKEN = re.compile(r"[^\s,;!?()\[\]\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7a3]+")
_CODE = re.compile(r"[\d@/_=]|\w\.\w\w")  # Order numbers, links and addresses.
_MASKED = re.compile(r"\[\w+ ••••\d*\]")
# A short text without kana may use only characters that both languages have. The model calls it all Chinese.
_CHINESE_WORD = re.compile("[我款這們麼]|客服|人工|好的|是的|可以|不是|不要|多少|没有|收到|在哪|物流")
_JAPANESE_WORD = re.compile("注文|返品|返金|番号|在庫|納期|送料|追跡")
_SMALL_WORD = re.compile(r"(are|for|have|hello|is|my|please|thanks?|the|to|your?)\W*", re.I)
_VARIETIES = {"ary": "ar", "arz": "ar"}
_FEWEST_WORDS = 3
_LONGEST_WITHOUT_KANA = 7
_LEAST_PROBABILITY = 0.6
_LONGEST_SAMPLE = 4000
_loading = threading.Lock()


def detect_language(text: str) -> Language | None:
    """Return None when the text gives no hint, as an order number or "ok" alone does not."""
    if _KANA.search(text):
        return "en"  # Japanese shares characters with Chinese, and is better served by English.
    characters, words = len(_HAN.findall(text)), len(_WORD.findall(text))
    if characters and characters >= words:
        return "zh"
    return "en" if words > 1 else None


def identify_language(text: str) -> str | None:
    """Return a key of `LANGUAGES`, or None. Rules act on the answer, so any doubt gives None."""
    text = _MASKED.sub(" ", unicodedata.normalize("NFKC", text[:_LONGEST_SAMPLE]))
    words = [token for token in _TOKEN.findall(text) if _is_word(token)]
    # Brands and products are capitalised, whatever the language around them.
    names = 0 if text.isupper() else sum(word != word.lower() for word in words)
    plain_words = len(words) - names
    counts = {script: len(script.findall(text)) for script in (_HAN, _KANA, _HANGUL, _THAI)}
    characters = sum(counts.values())
    is_sentence = len(words) >= _FEWEST_WORDS and plain_words >= _FEWEST_WORDS - 1
    if characters < 2 or plain_words > characters:
        return _classify(" ".join(words).lower()) if is_sentence else None
    # "Where is my 美的电热水器?" only quotes Chinese, while "我的 apple watch 坏了" only quotes a name.
    opens_as_a_sentence = is_sentence and text.lstrip().startswith(words[0])
    has_grammar = opens_as_a_sentence or plain_words > 3 or any(map(_SMALL_WORD.fullmatch, words))
    if has_grammar and characters < 4 * len(words):
        return None
    script = max(counts, key=counts.__getitem__)
    if script is _HANGUL:
        return "ko"
    return "th" if script is _THAI else _chinese_or_japanese(text, counts[_HAN], counts[_KANA])


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token)) and not _CODE.search(token)


def _chinese_or_japanese(text: str, han: int, kana: int) -> str | None:
    characters = set(_HAN.findall(text))
    has_chinese = any(not character.encode("cp932", "ignore") for character in characters)
    if kana and has_chinese:  # One quotes a name from the other.
        return "zh" if han >= 4 * kana else "ja" if kana >= 2 * han else None
    if kana:
        return "ja"
    if has_chinese:
        return "zh"
    has_japanese = any(not (c.encode("gb2312", "ignore") or c.encode("big5", "ignore")) for c in characters)
    if has_japanese or _JAPANESE_WORD.search(text):
        return "ja"
    return "zh" if han > _LONGEST_WITHOUT_KANA or _CHINESE_WORD.search(text) else None


def _classify(words: str) -> str | None:
    with _loading:
        model = _model()
    # The model keeps all its languages, so that Danish is not taken for the nearest of ours.
    probabilities: defaultdict[str, float] = defaultdict(float)
    for code, probability in model.rank(words):
        probabilities[_VARIETIES.get(code, code)] += probability
    return next((code for code in LANGUAGES if probabilities[code] >= _LEAST_PROBABILITY), None)


@cache
def _model() -> Any:
    from py3langid import langid  # About 100 MB, which an install without language rules never loads.

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
