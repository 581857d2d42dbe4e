import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_app.guardrails import language
from agents_app.guardrails.language import LANGUAGES, identify_language

SENTENCES = {
    "ar": "لم يصل طلبي حتى الآن وأريد استرداد أموالي",
    "de": "Meine Bestellung ist noch nicht angekommen.",
    "en": "My order has not arrived and I would like a refund.",
    "es": "Mi pedido todavía no ha llegado y quiero que me devuelvan el dinero.",
    "fr": "Ma commande n'est toujours pas arrivée.",
    "hi": "मेरा ऑर्डर अभी तक नहीं आया है",
    "id": "Pesanan saya belum sampai, bisa tolong dicek kapan paketnya dikirim?",
    "it": "Il mio ordine non è ancora arrivato e vorrei un rimborso.",
    "ja": "注文した商品がまだ届きません。",
    "ko": "주문한 상품이 아직 도착하지 않았어요.",
    "nl": "Mijn bestelling is nog steeds niet aangekomen.",
    "pl": "Moje zamówienie jeszcze nie dotarło.",
    "pt": "Meu pedido ainda não chegou e eu quero o reembolso.",
    "ru": "Мой заказ до сих пор не пришёл.",
    "sv": "Min beställning har inte kommit fram än.",
    "th": "ยังไม่ได้รับสินค้าที่สั่งเลย",
    "tr": "Siparişim hâlâ gelmedi, paramı geri istiyorum.",
    "uk": "Моє замовлення досі не прийшло.",
    "vi": "Đơn hàng của tôi vẫn chưa đến.",
    "zh": "我的订单还没有到。",
}


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_language_is_identified(code):
    assert identify_language(SENTENCES[code]) == code
    assert identify_language(f"{SENTENCES[code]} ORD-8821 https://example.com/my/order [ID ••••]") == code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("退款 ORD-8821", "zh"),
        ("我的iPhone 15 Pro Max坏了", "zh"),
        ("我的 apple watch 坏了", "zh"),
        ("請問我的訂單在哪裡", "zh"),
        ("奈雪の茶的订单还没到", "zh"),
        ("iPhoneはどこ", "ja"),
        ("ｷｬﾝｾﾙ", "ja"),
        ("注文番号 8821", "ja"),
        ("支払方法", "ja"),
        ("iPhone 환불", "ko"),
    ],
)
def test_the_script_tells_without_the_model(text, code, monkeypatch):
    monkeypatch.delattr(language, "_model")
    assert identify_language(text) == code


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "ORD-8821 👍",
        "ann@example.com",
        "Sony WH-1000XM5 Wireless Noise Cancelling Headphones",
        "samsung galaxy ultra",
        "Where is my 美的电热水器?",
        "Dónde está mi 美的电热水器",
        "Thanks 王小明",
        "了解",  # Chinese and Japanese alike.
        "Min bestilling er ikke kommet endnu, og jeg vil gerne have pengene tilbage.",  # Danish
    ],
)
def test_doubt_gives_none(text):
    assert identify_language(text) is None


@pytest.mark.parametrize(
    "text", ["My name is 王小明 and I want a refund", "WHERE IS THE ORDER THAT I PAID FOR"]
)
def test_a_name_or_shouting_does_not_hide_english(text):
    assert identify_language(text) == "en"


@given(st.text(st.characters()))
def test_any_text_gives_a_listed_language_or_none(text):
    assert identify_language(text) in {None, *LANGUAGES}
