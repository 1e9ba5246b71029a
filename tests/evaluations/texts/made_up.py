"""Small sets of texts, and a model that looks their vectors up."""

import json

import numpy as np

THINGS = ["사과", "기차", "바다", "학교", "강아지", "피아노", "시장", "병원", "구름", "자전거"]
PAIRS = [
    (f"나는 오늘 {first} 이야기를 들었다.", f"친구가 {second} 사진을 보았다.", rating)
    for n, first in enumerate(THINGS)
    for second, rating in ((first, 4 + n / 10), (THINGS[n - 3], n / 5))
]
QUESTIONS = [(f"{thing} 소식은 무엇인가?", f"어제 {thing} 이야기가 나왔다.") for thing in THINGS]


def by_letters(texts):
    rows = np.zeros((len(texts), 97))
    for row, text in zip(rows, texts, strict=True):
        np.add.at(row, [ord(letter) % 97 for letter in text], 1)
    return rows


def looking_up(vectors):
    return lambda texts: [vectors[text] for text in texts]


def write_lines(path, rows, between="\t"):
    path.write_text("".join(between.join(map(str, row)) + "\n" for row in rows), "utf-8")
    return path


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write_beir(folder, passages, queries, qrels):
    (folder / "qrels").mkdir(parents=True)
    for name, texts in (("corpus", passages), ("queries", queries)):
        write_records(folder / f"{name}.jsonl", [{"_id": i, "text": t} for i, t in texts.items()])
    rows = [(q, p, grade) for q, grades in qrels.items() for p, grade in grades.items()]
    write_lines(folder / "qrels/test.tsv", [("query-id", "corpus-id", "score"), *rows])
    return folder


def values(frame, column="value"):
    return dict(zip(frame.metric, frame[column], strict=True))
