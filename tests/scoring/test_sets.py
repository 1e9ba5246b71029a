import csv
from collections import Counter
from pathlib import Path

import pytest
from gensim.test.utils import datapath

from bench.errors import KovecError
from bench.locations import data_folder
from bench.scoring.sets import listed_sets, load_set


def test_wordsim_ko_and_its_dropped_pairs_are_the_whole_original():
    lines = Path(datapath("wordsim353.tsv")).read_text().splitlines()
    original = [line.split("\t") for line in lines if not line.startswith("#")]
    kept, dropped = (
        list(csv.DictReader((data_folder("evalsets") / name).read_text("utf-8").splitlines()))
        for name in ("wordsim-ko.csv", "wordsim-ko-dropped.csv")
    )
    ours = Counter((r["english1"], r["english2"], float(r["score"])) for r in kept + dropped)
    assert ours == Counter((first, second, float(score)) for first, second, score in original)
    assert all(row["reason"] for row in dropped)
    assert load_set("wordsim-ko").words == [(row["word1"], row["word2"]) for row in kept]
    assert len(kept) == listed_sets()["wordsim-ko"].items


def test_analogy_ko():
    evalset = load_set("analogy-ko")
    assert len(set(evalset.words)) == listed_sets()["analogy-ko"].items >= 4000
    assert not [words for words in evalset.words if words[3] in words[:3]]
    assert {section.group for section in evalset.layout.sections} == {"semantic", "grammatical"}


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize("name", [name for name, listed in listed_sets().items() if listed.url])
def test_public_sets_match_their_checksums_and_sizes(name):
    evalset, listed = load_set(name), listed_sets()[name]
    assert (evalset.layout.kind, evalset.layout.items) == (listed.kind, listed.items)
    assert all(section.group for section in evalset.layout.sections)
    assert evalset.layout.words is None
    if listed.kind == "analogy":
        own = {frozenset(words[:2]) for words in load_set("analogy-ko").words}
        assert not own & {frozenset(words[:2]) for words in evalset.words}


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(KovecError, match="did you mean ws353-park"):
        load_set("ws353park")
