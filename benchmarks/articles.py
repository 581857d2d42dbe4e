"""Measure how well and how fast help articles are found. It works in a throwaway install.

    python -m benchmarks.articles DATA [--articles N] [--postgresql]

DATA holds the folders banking77, hint3, ecom-bench-zh and clinc150, which docs/articles.md describes.
"""

import argparse
import csv
import io
import json
import os
import random
import re
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import django
from django.conf import settings
from django.core.management import call_command

from tests.helpers.services import Postgres

EXAMPLES_PER_ARTICLE = 10
NO_INTENT = "NO_NODES_DETECTED"
TOPIC_BY_TOOL = {
    "get_installation_service_info_tool": "安装说明",
    "get_repair_info_tool": "维修说明",
    "get_fault_code_info_tool": "常见故障",
    "get_gift_info_tool": "赠品信息",
    "get_auxiliary_materials_info_tool": "辅材材料",
    "get_product_info_tool": "商品描述",
}
# Model-written and model-labelled: the Chinese data has no customer messages.
CHINESE_QUESTIONS = {
    "安装说明": ["安装要收费吗", "师傅什么时候上门安装", "请问安装流程是怎样的", "装之前有什么要求"],
    "维修说明": ["保修几年", "过了保修期维修怎么收费", "坏了找谁修", "保修需要发票吗"],
    "常见故障": ["显示故障代码是什么意思", "机器出故障了怎么办", "漏水了怎么解决", "屏幕上报错了"],
    "赠品信息": ["有赠品吗", "赠品什么时候发", "买这个送什么", "我的赠品还没收到"],
    "辅材材料": ["需要哪些辅材", "要自己准备什么材料", "辅材包含什么", "有哪些配件"],
    "商品描述": ["尺寸是多少", "有什么功能", "是什么材质的", "有哪些颜色"],
}
CHINESE_UNRELATED = [
    *("明天北京天气怎么样", "给我讲个笑话", "红烧肉怎么做", "世界杯谁赢了", "推荐一部电影"),
    *("怎么学好英语", "股票今天涨了吗", "去上海的高铁几点发车", "感冒了吃什么药", "帮我写一首诗"),
    *("地球离太阳有多远", "如何申请护照", "小狗不吃饭怎么办", "房贷利率是多少", "附近有什么好玩的地方"),
]

Labelled = list[tuple[str, str]]
"""Texts, each with the title of the article that answers it."""


@dataclass(frozen=True)
class Trial:
    articles: dict[str, str]
    questions: Labelled
    unrelated: list[str]


def rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def by_intent(path: Path) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for text, intent, *_ in rows(path):
        texts[intent.replace("_", " ").lower()].append(text)
    return texts


def split_trial(path: Path, unrelated: list[str]) -> Trial:
    """An article for each intent, made of some of its examples. The others are the questions."""
    articles, questions = {}, []
    for title, texts in by_intent(path).items():
        body = texts[::2][:EXAMPLES_PER_ARTICLE]
        articles[title] = "\n".join(body)
        questions += [(text, title) for text in texts if text not in body]
    return Trial(articles, questions, unrelated)


def live_trial(data: Path) -> Trial:
    articles = by_intent(data / "hint3/sofmattress_train.csv")
    asked = by_intent(data / "hint3/sofmattress_test.csv")
    unrelated = asked.pop(NO_INTENT.replace("_", " ").lower())
    questions = [(text, title) for title, texts in asked.items() for text in texts]
    return Trial({title: "\n".join(texts) for title, texts in articles.items()}, questions, unrelated)


def as_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    return "：".join(map(as_text, value.values())) if isinstance(value, dict) else str(value)


def products(data: Path) -> dict[str, dict[str, str]]:
    """Each product's articles."""
    shops = json.loads((data / "ecom-bench-zh/products.json").read_bytes())["jd"]
    return {
        number: {topic: text for topic in CHINESE_QUESTIONS if (text := as_text(product[topic]))}
        for shop in shops.values()
        for number, product in shop.items()
    }


def goal_trials(data: Path) -> Iterator[Trial]:
    """Where a task looks up one topic of a product, its first goal that names the product is the question."""
    catalogue = products(data)
    for task in json.loads((data / "ecom-bench-zh/tasks.json").read_bytes()):
        topics = defaultdict(set)
        for call in task["metadata"]["searches"]:
            if call["name"] in TOPIC_BY_TOOL:
                topics[call["arguments"]["product_id"]].add(TOPIC_BY_TOOL[call["name"]])
        goals = re.findall(r"<意图.>\n(.+)", task["instruction"])
        for number, (topic, *others) in topics.items():
            goal = next((goal for goal in goals if number in goal), None)
            if goal and not others and topic in catalogue.get(number, {}):
                yield Trial(catalogue[number], [(goal, topic)], [])


def question_trials(data: Path) -> Iterator[Trial]:
    for articles in products(data).values():
        questions = [(text, topic) for topic in articles for text in CHINESE_QUESTIONS[topic]]
        yield Trial(articles, questions, CHINESE_UNRELATED)


def load(articles: dict[str, str]) -> None:
    from support.knowledge.actions import import_articles
    from support.knowledge.sources import Source

    csv.writer(sheet := io.StringIO()).writerows([("title", "body"), *articles.items()])
    import_articles([Source("articles.csv", sheet.getvalue().encode())])


def clear() -> None:
    from support.knowledge.models import Article

    Article.objects.all().delete()


def titles(question: str) -> list[str]:
    from support.knowledge.search import search_articles

    return [hit.title for hit in search_articles(1, question)]


def score(name: str, trials: Iterable[Trial]) -> None:
    first, among, silent = [], [], []
    for trial in trials:
        clear()
        load(trial.articles)
        for question, title in trial.questions:
            found = titles(question)
            first.append(found[:1] == [title])
            among.append(title in found)
        silent += [not titles(question) for question in trial.unrelated]
    shares = [
        f"{sum(marks) / len(marks):.0%} of {len(marks):,}" if marks else ""
        for marks in (first, among, silent)
    ]
    print(f"{name:24}top-1 {shares[0]:15}top-3 {shares[1]:15}unrelated and empty {shares[2] or '-'}")


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def time_searches(name: str, sentences: list[str], questions: list[str], count: int, size: int) -> None:
    """Articles of sentences drawn at random. Their few subjects make each term common, which is slow."""
    from support.knowledge.models import Article
    from support.knowledge.shelf import Shelf

    draw = random.Random(0)
    each = size * len(sentences) // sum(map(len, sentences))
    articles = {
        f"{draw.choice(sentences)[:40]} {number}": "\n".join(draw.choices(sentences, k=each))
        for number in range(count)
    }
    clear()
    titles("")
    importing, cold = milliseconds(load, articles), milliseconds(titles, questions[0])
    warm = [milliseconds(titles, question) for question in draw.choices(questions, k=300)]
    edited = []
    for article in Article.objects.all()[:20]:
        article.body += " Edited."
        article.save()
        edited.append(milliseconds(titles, draw.choice(questions)))
    tracemalloc.start()
    (shelf := Shelf(None)).catch_up()
    held = tracemalloc.get_traced_memory()[0] / 2**20
    tracemalloc.stop()
    print(
        f"{name}, {len(shelf.lengths):,} articles of {size:,} characters: import {importing / 1000:.1f} s, "
        f"first search {cold:.0f} ms, p50 {median(warm):.1f} ms, p95 {quantiles(warm, n=20)[-1]:.0f} ms, "
        f"after an edit {median(edited):.0f} ms, index {held:.0f} MiB"
    )


def measure(data: Path, count: int) -> None:
    unrelated = [text for text, _, split in rows(data / "clinc150/out_of_scope.csv") if split == "oos_test"]
    banking = data / "banking77/train_slice.csv"
    score("banking77", [split_trial(banking, unrelated)])
    for shop in ("curekart", "powerplay11"):
        score(shop, [split_trial(data / f"hint3/{shop}_train.csv", unrelated)])
    score("sofmattress, live", [live_trial(data)])
    score("ecom-bench, goals", goal_trials(data))
    score("ecom-bench, questions", question_trials(data))
    if count:
        english = [row[0] for row in rows(banking)]
        others = [row[0] for row in rows(data / "clinc150/in_scope_slice.csv")]
        time_searches("English", english + others, english, count, size=1200)
        texts = "\n".join(text for articles in products(data).values() for text in articles.values())
        questions = [text for texts in CHINESE_QUESTIONS.values() for text in texts]
        time_searches("Chinese", re.findall(r"\S[^。；\n]+", texts), questions, count, size=400)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--articles", type=int, default=10_000, help="how many to time with; 0 skips that")
    parser.add_argument("--postgresql", action="store_true", help="start one, and use it instead of SQLite")
    options = parser.parse_args()
    with ExitStack() as stack:
        os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings"}
        os.environ["TEST_DATABASE"] = "postgresql" if options.postgresql else "sqlite"
        django.setup()
        if options.postgresql:
            stack.callback((postgres := Postgres(fsync=True)).stop)
            settings.DATABASES["default"]["PORT"] = postgres.port
        call_command("migrate", verbosity=0)
        measure(options.data, options.articles)


if __name__ == "__main__":
    main()
