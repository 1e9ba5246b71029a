import lzma
import random
from collections import Counter

import pytest

from kovec.errors import KovecError
from kovec.evaluations.classification.files import Example
from kovec.evaluations.classification.splits import split_task
from kovec.evaluations.loading import SetEntry, load_set
from kovec.evaluations.source import listed_sets
from tests.evaluations.classification.toy import reviews, write_task

UNEVEN = [Example(f"글 {n}", "rare" if n < 100 else "common") for n in range(1000)]


def parts(task):
    return [task.texts[part] for part in (task.train, task.validation, task.test)]


def test_splits_are_stratified():
    task = split_task("toy", UNEVEN, None, "toy")
    counts = [
        Counter(task.labels[part].tolist()) for part in (task.train, task.validation, task.test)
    ]
    assert counts == [{0: 648, 1: 72}, {0: 72, 1: 8}, {0: 180, 1: 20}]


def test_no_text_is_on_two_sides_even_with_two_labels():
    repeated = UNEVEN + UNEVEN[::3] + [Example(text, "rare") for text, _ in UNEVEN[::7]]
    train, validation, test = parts(split_task("toy", repeated, None, "toy"))
    assert len(train) + len(validation) + len(test) == len(repeated)
    assert len(set(train)) + len(set(validation)) + len(set(test)) == 1000


def test_the_order_of_the_rows_does_not_matter():
    shuffled = random.Random(0).sample(UNEVEN, len(UNEVEN))
    assert split_task("a", shuffled, None, "a").key == split_task("b", UNEVEN, None, "b").key


def test_a_sample_takes_one_share_of_each_part_and_label(tmp_path):
    path = str(write_task(tmp_path / "toy.csv", UNEVEN))
    whole, sample = load_set(SetEntry(path=path)), load_set(SetEntry(path=path, sample=250))
    task = sample.task
    counts = [
        Counter(task.labels[part].tolist()) for part in (task.train, task.validation, task.test)
    ]
    assert counts == [{0: 162, 1: 18}, {0: 18, 1: 2}, {0: 45, 1: 5}]
    assert all(set(a) < set(b) for a, b in zip(parts(task), parts(whole.task), strict=True))
    assert sample.name == "toy.csv sample"
    assert "a sample of toy.csv" in sample.note
    assert load_set(SetEntry(path=path, sample=5000)).key == whole.key != sample.key


@pytest.mark.parametrize("size", [0, 0.1, -500, "10%", 99])
def test_a_sample_is_a_number_of_texts(size, tmp_path):
    with pytest.raises(KovecError, match="sample: give a number of texts of at least 100"):
        load_set(SetEntry(path=str(write_task(tmp_path / "toy.csv", UNEVEN)), sample=size))


def test_a_test_file_stays_whole_and_its_texts_are_not_trained_on(tmp_path):
    train, test = (
        write_task(tmp_path / "train.csv", UNEVEN),
        write_task(tmp_path / "test.csv", UNEVEN[::10]),
    )
    task = load_set(SetEntry(path=str(train), test=str(test))).task
    assert task.texts[task.test] == [text for text, _ in UNEVEN[::10]]
    assert task.split == (
        "train.csv, with test.csv to test on: 810 texts to train on and 90 to choose by, "
        "leaving out 100 that are also test texts"
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [("nsmc:lsmt", "nsmc takes dan, "), ("wordsim-ko:cnn", "rated pairs does not take :cnn")],
)
def test_a_misplaced_probe(name, message, monkeypatch):
    monkeypatch.setattr("kovec.evaluations.classification.find_spec", lambda name: True)
    with pytest.raises(KovecError, match=message):
        load_set(name)


def test_without_torch_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr("kovec.evaluations.classification.find_spec", lambda name: None)
    with pytest.raises(KovecError, match=r"task.csv:gru needs PyTorch.*\[neural\]"):
        load_set(f"{write_task(tmp_path / 'task.csv', reviews())}:gru")


def test_a_named_task_says_which_copy_it_is(real_data):
    task = load_set("ynat")
    assert (task.items, len(task.classes)) == (9131, 7)
    assert task.split.startswith("Dacon's copy of KLUE's training split, with 20% held out")


def test_the_official_test_split_passes_its_checksum(real_data, tmp_path, monkeypatch):
    official = listed_sets()["nsmc"].editions[0].files[1]
    content = lzma.decompress((real_data / "tasks" / "nsmc-test.tsv.xz").read_bytes())
    monkeypatch.setenv("KOVEC_MIRROR", str(tmp_path))
    (tmp_path / "ratings_test.txt").write_bytes(content)
    assert official.find() == tmp_path / "ratings_test.txt"
    (tmp_path / "ratings_test.txt").write_bytes(content[:-1])
    with pytest.raises(KovecError, match="fails its checksum"):
        official.find()
