"""Latin words, the user's words, phrases, and the tokenizers that are extras."""

import random
import shutil
import unicodedata

import numpy as np
import pytest

import kovec
from kovec.corpus.folders import files_under
from kovec.corpus.prepare import CorpusRecipe
from kovec.corpus.prose import tokenize
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.sources import Source
from kovec.corpus.tokenizers.latin import keep_latin_hint
from kovec.corpus.tokenizers.tokenizer import make_tokenizer, shared_tokenizer
from kovec.corpus.tokenizers.tokens import Tokens
from kovec.corpus.words.learning import with_user_words
from kovec.corpus.words.listing import read_user_words
from kovec.corpus.words.phrases import Joiner, fit_phrases
from kovec.errors import KovecError
from tests.corpus.prepared import prepare_corpus

pytestmark = pytest.mark.usefixtures("without_workers")

WORDS = "가람누리\n5G망\n코로나19\n해리 포터\n킹받다 VA\nSK하이\n사과\n아이\n영업이익\n"
NOUNS = "학교 바다 나무 도시 시장 기차 하늘 음식 노래 그림 친구 가족 병원 공원 의자"


def tokens(text, **settings):
    return " / ".join(map(" ".join, tokenize(text, **settings)))


def written(folder, text, name="words.txt"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def recipe(source, **settings):
    return CorpusRecipe([Source.of(source)], CorpusSettings(**settings))


@pytest.fixture
def news(tmp_path):
    chance = random.Random(0)
    nouns = NOUNS.split()
    starts = ["정상 회담에서", "가람누리가", "5G와 CCTV는", "서울, 부산의", *nouns * 2]
    lines = [
        f"{chance.choice(starts)} {chance.choice(nouns)}도 {chance.choice(nouns)}만 보았다."
        for _ in range(400)
    ]
    return written(tmp_path, "\n".join(lines), "news.txt")


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("5G와 COVID-19가 CCTV를!", "lemma", "5G -와 COVID-19 -가 CCTV -를"),
        ("S&P500, GPT-3.5, C++, Wi-Fi", "surface", "S&P500 GPT-3.5 C++ Wi-Fi"),
        ("1990년에 10km를 3.5GHz로 2020-01-01", "content", "년 km GHz"),
        ("IT와 it, ＬＧ와 café", "content", "IT it LG café"),
        ("5G가 폐쇄회로(CCTV)를 1990년에", "eojeol", "5G가 폐쇄회로를 CCTV"),
        ("주소는 https://a.example/5G 참고", "content", "주소 참고"),
        ("5G Zqxaaaaa", "lemma", "5G Zqxaaaaa"),
    ],
)
def test_keep_latin(text, form, expected):
    settings = CorpusSettings(tokens=form, keep_latin=True)
    assert tokens(text, tokens=form, keep_latin=True) == expected
    encoded = iter(shared_tokenizer(settings.for_texts()).tokens(text))
    assert all(token in encoded for token in expected.split())


def test_losses_are_counted_and_name_their_remedy(tmp_path):
    source = written(tmp_path, "5G와 CCTV를 본다.\n5G가 3년 간다 https://a.example\n")
    losses = recipe(source, tokens="surface").prepare().losses
    assert (losses.tokens, losses.share, losses.latin) == (8, 8 / 14, 3)
    assert losses.commonest == [("5G", 2), ("CCTV", 1)]
    assert recipe(source, keep_latin=True).prepare().losses.commonest == []
    assert recipe(source, hangul_only=False).prepare().losses is None
    assert "keep_latin" in keep_latin_hint("5G", CorpusSettings())
    assert not keep_latin_hint("5G", CorpusSettings(keep_latin=True))
    assert not keep_latin_hint("학교", CorpusSettings())


@pytest.mark.parametrize("tokenizer", ["mecab-ko", "mecab"])
def test_user_words_are_whole_and_swallow_nothing(tmp_path, tokenizer):
    given = {"user_words": written(tmp_path, WORDS), "tokenizer": tokenizer}
    for text, form, expected in [
        ("가람누리가 킹받았다", "lemma", "가람누리 -가 킹받다 -었 -다"),
        ("5G망을 코로나19는 해리 포터가", "surface", "5G망 을 코로나19 는 해리_포터 가"),
        ("가람누리센터의 영업이익은", "content", "가람누리 센터 영업이익"),
        ("가람누리가 코로나19는", "eojeol", "가람누리가 코로나19는"),
        ("아이폰과 아이디어를 회사과장이", "content", "아이폰 아이디어 회사 과장"),
        ("15G망, 코로나190, SK하이닉스", "content", "망 코로나 하이닉스"),
    ]:
        assert tokens(text, tokens=form, **given) == expected
    assert tokens("5G망과 5G를", keep_latin=True, **given) == "5G망 -과 5G -를"


def test_a_mecab_csv(cases, tmp_path, monkeypatch):
    monkeypatch.setenv("KOVEC_CACHE", str(tmp_path / "a cache, with marks"))
    found = tokens("가람누리가 문을 열었다.", user_words=cases / "user-dic.csv")
    assert found == "가람누리 -가 문 -을 열다 -었 -다"
    row = "뽀짝해,,,,VA+EC,*,F,뽀짝해,Inflect,VA,EC,뽀짝하/VA/*+아/EC/*"
    assert tokens("뽀짝해 보인다", user_words=written(tmp_path, row)).startswith("뽀짝하다 -어 ")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff가람누리\r\n\r\n킹받다 VA\r\n가람누리\r\n",
        "# 낱말\n킹받/VA\n가람누리\tNNP\t3.0  # 이름\n",
        '단어 목록\n뜻;단어;품사\n이름;"가람누리";고유명사\n화나다;킹받다;형용사\n',
        "- 가람누리\n- 킹받다 VA\n",
        "1. 가람누리\n2. 킹받다,VA\n",
        ",NNP,가람누리\n,VA,킹받\n",
        "가람누리,1786,3540,100,NNP,*,F,가람누리,*,*,*,*\n킹받,,,,VA,*,T,킹받,*,*,*,*\n",
        unicodedata.normalize("NFD", " 가람누리 ,12\n킹받다,va"),
    ],
)
def test_lists_as_people_write_them(tmp_path, text):
    assert read_user_words(written(tmp_path, text)) == "가람누리\tNNP\t\n킹받\tVA\t"


@pytest.mark.parametrize(
    ("text", "further", "said"),
    [
        ("신조어 목록\n가람\n누리", [], "line 1: '신조어 목록' is left out as a title"),
        ("신조어 목록,NNP\n가람\n누리", ["신조어 목록"], ""),
        ("해리 포터\n\n가람\n누리", ["해리 포터"], "is read as a word. If it is a title"),
        ("해리 포터\n가람,NNP\n누리,NNP", ["해리 포터"], "is read as a word. If it is a title"),
        ("해리 포터\n\n가람\n\n누리", ["해리 포터"], ""),
        ("가람,3\n누리,4\n합계,7", [], "line 3: '합계' is left out as a total"),
        ("word,tag,count\n가람,NNP,3\n누리,NNP,4\nTotal,,7", [], "left out as a total"),
        ("가람\n누리\n총 2개", [], "left out as a total"),
        ("가람,3\n누리,4\n합계,2", ["합계"], "is read as a word. If it is a total"),
        ("가람\n누리\n합계,NNP", ["합계"], ""),
    ],
)
def test_a_title_or_a_total_never_becomes_a_word_in_silence(tmp_path, capsys, text, further, said):
    lines = read_user_words(written(tmp_path, text)).split("\n")
    assert [line.split("\t")[0] for line in lines] == ["가람", "누리", *further]
    errors = " ".join(capsys.readouterr().err.split())
    assert said in errors if said else not errors


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# nothing\n", "no words"),
        (b",12\n,7\n", "no words"),
        (b"NNP\nVA\n", "no words"),
        ("**가람누리**".encode(), "HTML or Markdown"),
        ("가람누리".encode("cp949"), "save it as UTF-8"),
        ("가람누리".encode("utf-16"), "save it as UTF-8"),
        ("하나\n가람누리, 한빛나래".encode(), "line 2: '한빛나래' is no part of speech"),
        ("가".encode() * 51, "50 characters"),
        (b"a\n" * 200_001, "limit"),
    ],
    ids=range(9),
)
def test_bad_lists(tmp_path, content, message):
    (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(KovecError, match=message):
        read_user_words(tmp_path / "words.txt")


def test_java_taggers_take_no_list(news, tmp_path):
    with pytest.raises(KovecError, match="okt takes no word list"):
        recipe(news, tokenizer="okt", user_words=written(tmp_path, WORDS))


def test_the_key_holds_the_words_and_not_their_file(news, tmp_path):
    def key(text, name):
        return recipe(news, user_words=written(tmp_path, text, name)).key

    assert key("가람\n누리", "a.txt") == key("누리,NNP\n가람,NNP", "b.csv")
    assert len({key("가람", "a.txt"), key("가람누리", "a.txt"), recipe(news).key}) == 3
    assert recipe(news, pieces=500).key == recipe(news).key


def test_prepare_suggests_what_is_cut_apart(news, tmp_path):
    def suggested(**settings):
        (corpus,) = kovec.prepare({"corpus": {"sources": news, **settings}, "grid": {}})
        return [one.word for one in corpus.candidates]

    assert suggested() == ["가람누리"]
    assert suggested(user_words=written(tmp_path, WORDS)) == []


def test_pairs_are_joined_as_gensim_joins_them():
    chance = random.Random(0)
    parts = ["a b c", "a b", "b c", "d d d d d", "e_f g", *(f"w{n}" for n in range(60))]
    sentences = [" ".join(chance.choices(parts, k=chance.randrange(6))).split() for _ in range(900)]
    fitted = fit_phrases([Tokens.of(sentences)])
    pairs = [phrase.split() for phrase in fitted.export_phrases()]
    assert {("a", "b"), ("b", "c"), ("d", "d"), ("e_f", "g")} <= set(map(tuple, pairs))
    expected = [[token.replace(" ", "_") for token in fitted[one]] for one in sentences]
    assert Joiner(pairs)(Tokens.of(sentences)).lists() == expected


def test_no_phrase_holds_a_particle_or_crosses_a_mark(news):
    assert recipe(news, phrases=True).tokenizing().lexicon.pairs == [
        ["가람", "누리"],
        ["정상", "회담"],
    ]


@pytest.mark.parametrize("tokenizer", ["mecab-ko", "sentencepiece"])
def test_a_saved_model_needs_no_cache_and_no_list(news, tmp_path, cache, tokenizer):
    words, pairs = written(tmp_path, WORDS), "학교,바다,1\n정상회담,나무,2\n정상 회담,도시,3\n"
    corpus = {"user_words": words, "phrases": True, "keep_latin": True, "tokenizer": tokenizer}
    study = {
        "corpus": {"sources": news, **corpus},
        "grid": {"model": "ppmi-svd", "vector_size": 8, "min_count": 1},
        "evalsets": [written(tmp_path, pairs, "pairs.csv")],
    }
    kovec.run(study, tmp_path / "out")
    model, text = kovec.load(tmp_path / "out"), "가람누리가 5G와 정상 회담에서"
    rows = model.look_up([["정상회담", "정상 회담"]]).rows
    assert tokenizer == "sentencepiece" or set(rows.values()) == {model.vocabulary.row("정상_회담")}
    corpus = prepare_corpus([news], CorpusSettings(**corpus))
    units = ([corpus.words[token] for token in unit] for unit in corpus.units())
    trained_on = next(unit for unit in units if unit[0].startswith("정"))
    before = model.encode([text])
    model.save(tmp_path / "saved")
    words.unlink()
    shutil.rmtree(cache)
    saved = kovec.load(tmp_path / "saved")
    made = make_tokenizer(saved.text_settings).tokens(text)
    assert made[:4] == ["가람누리", "-가", "5G", "-와"]
    assert made[4:] == trained_on[: len(made) - 4]
    np.testing.assert_array_equal(saved.encode([text]), before)


def test_sentencepiece(news):
    pieces = tokens("ㅋ '학교' 학교에\n" + "학교 ㅋ\n" * 9, tokenizer="sentencepiece")
    assert pieces.startswith("ㅋ 학교 학교 -에 / ")
    with pytest.raises(KovecError, match=r"pieces: this text needs at least \d+"):
        recipe(news, tokenizer="sentencepiece", pieces=10).prepare()
    small = recipe(news, tokenizer="sentencepiece", pieces=80)
    assert small.prepare().vocabulary_size() < 80
    assert small.key == recipe(news, tokenizer="sentencepiece", pieces=80, tokens="eojeol").key


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("lemma", "가람누리 -가 깨끗하다 -ㄴ 5G망 -에 들어오다 -시 -었 -다"),
        ("surface", "가람누리 가 깨끗 한 5G망 에 들어오 셨 다"),
    ],
)
def test_kiwi(tmp_path, form, expected):
    settings = CorpusSettings("kiwi", form, user_words=written(tmp_path, WORDS))
    kiwi = make_tokenizer(with_user_words(settings))
    assert kiwi.tokens("가람누리가 깨끗한 5G망에 들어오셨다.") == expected.split()
    assert not any(" " in token for token in kiwi.tokens("해리 포터와 마법사의 돌"))


@pytest.mark.parametrize("unit", ["sentence", "paragraph"])
def test_a_share_is_the_same_whether_cut_or_tokenized(news, tmp_path, cache, monkeypatch, unit):
    monkeypatch.setattr("kovec.corpus.batches._BATCH_CHARACTERS", 900)
    monkeypatch.setattr("kovec.corpus.sharing._SENTENCES_AT_ONCE", 37)
    paths = [news, written(tmp_path, "123\n비가 온다. 눈이 온다.\n" * 50, "more.txt")]

    def made(share):
        settings = CorpusSettings(unit=unit, share=share)
        corpus = prepare_corpus(paths, settings)
        statistics = CorpusRecipe(list(map(Source.of, paths)), settings).prepare()
        counts = statistics.model_dump(include={"documents", "paragraphs", "sentences", "tokens"})
        return corpus.digest, corpus.words, counts

    tokenized = made(0.3)
    assert abs(tokenized[2]["documents"] - 150) < 3
    assert "눈" in tokenized[1]
    shutil.rmtree(cache)
    made(1.0)
    monkeypatch.setattr("kovec.corpus.prepare.ordered_map", None)
    assert made(0.3) == tokenized


@pytest.mark.parametrize("share", [0, -1, 1.5, float("nan")])
def test_a_share_is_a_fraction(share):
    with pytest.raises(KovecError, match="share: should be above 0"):
        CorpusSettings(share=share)


def test_folders_that_kovec_wrote_are_no_text(tmp_path):
    for folder, content in {"out": '{\n "format": 2}', "texts": '[{"text": "글"}]'}.items():
        (tmp_path / folder).mkdir()
        written(tmp_path / folder, content, "study.json")
    assert files_under(tmp_path, ("*",)) == [tmp_path / "texts" / "study.json"]
