"""Accuracy of name recognition and matching on public hand-labelled data: `python -m benchmarks.news_accuracy`."""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.harness import SHARED
from nodelabel.news.model import DEFAULT_MODEL, NameModel
from nodelabel.news.names import fold
from nodelabel.news.phrases import find_phrases
from nodelabel.news.reading import names_by_phrase
from nodelabel.news.scanning import scan_new_articles
from nodelabel.news.store import add_article, open_store

Spans = set[tuple[int, int, int]]


def documents(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def spans_by_shortcut(texts: list[str], model: NameModel) -> Spans:
    """(document, start, stop) of each name as the product finds it, rare phrases included."""
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder, "news.db"), create=True) as store:
        for number, text in enumerate(texts):
            add_article(store, str(number), None, "", "", text)
        scan_new_articles(store)
        by_id = names_by_phrase(store, model, rare_too=True)
        names = {text: by_id.get(number, []) for number, text in store.execute("SELECT id, text FROM phrases")}
    spans = set()
    for number, text in enumerate(texts):
        phrases = list(find_phrases(text))
        parts = {word for phrase in phrases for name in names.get(phrase.text, []) for word in name.words}
        for phrase in phrases:
            found = [name.text for name in names.get(phrase.text, [])]
            if " " not in phrase.text and fold(phrase.text)[-1] in parts:
                found = [phrase.text]
            for name in found:
                where = re.search(".*?".join(map(re.escape, name.split())), phrase.text)
                spans.add((number, phrase.start + where.start(), phrase.start + where.end()))
    return spans


def spans_by_sentence(texts: list[str], model: NameModel) -> Spans:
    """The same from the model alone, reading every line of texts whose tokens are separated by spaces."""
    lines = [(number, line) for number, text in enumerate(texts) for line in re.finditer(".+", text)]
    spans: list[list[int]] = []
    for (number, line), tagged in zip(lines, model.tag([line[0] for _, line in lines]), strict=True):
        words = list(re.finditer(r"\S+", line[0]))
        chances = tagged.at([word.start() for word in words])
        for place in np.flatnonzero(chances[:, 0] > 0.5):
            if place == 0 or chances[place - 1, 0] <= 0.5 or chances[place, 1] > 0.5:
                spans.append([number, line.start() + words[place].start(), 0])
            spans[-1][2] = line.start() + words[place].end()
    return set(map(tuple, spans))


def recognition(folder: Path, find, model: NameModel) -> tuple[float, float, float]:
    """Precision, recall and F1 of exact PERSON spans."""
    gold = documents(folder / "gold.jsonl")
    truth = {(number, *span) for number, document in enumerate(gold) for span in document["spans"]}
    found = find([document["text"] for document in gold], model)
    right = len(truth & found)
    return right / len(found), right / len(truth), 2 * right / (len(found) + len(truth))


def matching(folder: Path) -> tuple[float, float]:
    """Pairwise precision and recall of matching, over all hand-linked mentions of the folder's files together."""
    from nodelabel.news.matching import match_names
    from nodelabel.news.names import parse_name

    linked = [document["mentions"] for path in sorted(folder.glob("*.jsonl")) for document in documents(path)]
    parsed = [[(name, m["entity"]) for m in mentions if (name := parse_name(m["surface"]))] for mentions in linked]
    people, _ = match_names([[name for name, _ in article] for article in parsed])
    both = Counter(
        (person, entity)
        for article, persons in zip(parsed, people, strict=True)
        for (_, entity), person in zip(article, persons, strict=True)
        if person
    )
    right = _pairs(both)
    ours = Counter(person for person, _ in both.elements())
    return right / _pairs(ours), right / _pairs(Counter(m["entity"] for mentions in linked for m in mentions))


def _pairs(sizes: Counter) -> int:
    return sum(size * (size - 1) // 2 for size in sizes.values())


if __name__ == "__main__":
    model = NameModel(sys.argv[1] if sys.argv[1:] else DEFAULT_MODEL)
    for title, find in [("shortcut", spans_by_shortcut), ("every sentence", spans_by_sentence)]:
        scores = recognition(SHARED / "news" / "ner_wikigold", find, model)
        print("WikiGold, {}: precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(title, *scores), flush=True)
    print("Matching: precision {:.3f}, recall {:.3f}".format(*matching(SHARED / "news" / "match_news")))
