import unicodedata

import numpy as np
import pytest
from matplotlib.text import Annotation

import kovec
from kovec.api.looking import find_word
from kovec.encoders.embedding import Embedding
from kovec.encoders.subwords import NgramScheme, Subwords

LEMMAS = dict.fromkeys(["서울", "먹다", "-에서", "바", "대한민국", "인공지능"], 0)
SURFACE = dict.fromkeys(["먹", "에서"], 0)


@pytest.mark.parametrize(
    ("typed", "vocabulary", "found"),
    [
        (unicodedata.normalize("NFD", " 서울"), LEMMAS, "서울"),
        ("서울에서", LEMMAS, "서울"),
        ("먹었다", LEMMAS, "먹다"),
        ("에서", LEMMAS, "-에서"),
        ("인공 지능", LEMMAS, "인공지능"),
        ("먹다", SURFACE, "먹"),
        ("-에서", SURFACE, "에서"),
    ],
)
def test_a_word_as_a_person_types_it(typed, vocabulary, found):
    assert find_word(typed, vocabulary) == found


@pytest.mark.parametrize(
    ("typed", "message"),
    [("대한민굮", "near spellings: 대한민국$"), ("바다", "바다 is not"), ("", "is not in")],
)
def test_an_unknown_word_is_never_taken_for_another(typed, message):
    with pytest.raises(kovec.KovecError, match=message):
        find_word(typed, LEMMAS)


def test_an_unknown_word_is_composed_where_the_model_has_ngrams(capsys):
    rows = np.eye(3, dtype=np.float32)
    ngrams = Subwords(NgramScheme("syllable", 2, 3, 1), np.array([0]), rows[1:2])
    vectors = Embedding(["바다", "재미", "하늘"], rows, ngrams)
    assert kovec.neighbors(vectors, "꿀재미").iloc[0].tolist() == ["재미", 1]
    assert "made from its n-grams" in capsys.readouterr().err
    with pytest.raises(kovec.KovecError, match="not in the vocabulary"):
        kovec.neighbors(vectors, "漢字")


@pytest.mark.filterwarnings("error")
def test_a_map_draws_hangul_in_its_title(tmp_path):
    (tmp_path / "q.txt").write_text(": 수도\n가 나 다 라\n", "utf-8")
    vectors = Embedding(list("가나다라"), np.eye(4, dtype=np.float32))
    kovec.word_map(vectors, evalset=str(tmp_path / "q.txt"), section="수도").savefig(tmp_path / "m")
    assert (tmp_path / "m.png").is_file()


def test_a_map_of_a_section_keeps_distances_and_counts_its_pairs():
    words = ["몽골", "울란바토르", "체코", "프라하", "네팔"]
    angles = np.array([0, 1, 2, 3.5, 5])
    circle = np.column_stack([np.cos(angles), np.zeros(5), np.sin(angles)]).astype(np.float32)
    (axes,) = kovec.word_map(Embedding(words, 3 * circle), section="capital").axes
    notes = axes.findobj(Annotation)
    spots = {note.get_text(): np.array(note.xy) for note in notes if note.get_text()}
    assert list(spots) == words[:4]
    assert np.linalg.norm(spots["몽골"] - spots["체코"]) == pytest.approx(2 * np.sin(1), abs=1e-5)
    assert [tuple(note.xy) for note in notes if note.arrow_patch] == [
        tuple(spots["울란바토르"]),
        tuple(spots["프라하"]),
    ]
    assert axes.get_title(loc="left") == "analogy-ko: country-capital (2 of 16 pairs)"
