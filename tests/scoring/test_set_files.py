import re
import unicodedata

import openpyxl
import pytest

from bench.errors import KovecError
from bench.scoring.sets import load_set

PAIRS = "사과,배,7.5\n개,고양이,6\n바다,연필,0.25\n"
QUESTIONS = ": 수도\n한국 서울 일본 도쿄\n일본 도쿄 한국 서울\n: 조사\n-은 -는 -이 -가\n"

ANY_FILE = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last newline": str.rstrip,
    "nfd": lambda text: unicodedata.normalize("NFD", text),
    "stray spaces": lambda text: text.replace("\n", " \n\xa0"),
}
PAIR_FILES = {
    "tabs": PAIRS.replace(",", "\t"),
    "semicolons": PAIRS.replace(",", ";"),
    "spaces": PAIRS.replace(",", "  "),
    "padded": PAIRS.replace(",", " , "),
    "decimal commas": PAIRS.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": PAIRS.replace(",", " ").replace(".", ","),
    "quoted decimal commas": '"사과","배","7,5"\n개,고양이,6\n바다,연필,"0,25"\n',
    "header": "word 1,word 2,score\n" + PAIRS,
    "korean header": "단어1,단어2,유사도\n" + PAIRS,
    "header with spaces": "word 1 word 2 score\n" + PAIRS.replace(",", " "),
    "title": "내 평가 세트,,\n2026년\n,,\n단어1,단어2,점수\n" + PAIRS,
    "title and spaces": "내 평가 세트 2026\nword1 word2 score\n" + PAIRS.replace(",", " "),
    "title alone": "내 평가 세트\n" + PAIRS,
    "sep line": "sep=;\nword1;word2;score\n" + PAIRS.replace(",", ";"),
    "comments": "# Word 1\tWord 2\tHuman\n" + PAIRS,
    "empty columns": "".join(f",{line},,\n" for line in PAIRS.splitlines()),
    "row numbers": ",w1,w2,sim\n" + "".join(f"{n},{r}\n" for n, r in enumerate(PAIRS.split())),
    "rating first": "score,word1,word2\n7.5,사과,배\n6,개,고양이\n0.25,바다,연필\n",
    "reversed": "score,word2,word1\n7.5,배,사과\n6,고양이,개\n0.25,연필,바다\n",
    "remarks": "word1,word2,score,note\n" + PAIRS.replace("6", "6,동물"),
}
QUESTION_FILES = {
    "hashes": QUESTIONS.replace(":", "#"),
    "tabs": QUESTIONS.replace(" ", "\t"),
    "commas": QUESTIONS.replace(" ", ",").replace(":,수도", ": 수도,,,").replace(":,", ":"),
    "semicolons": QUESTIONS.replace(" ", ";").replace(":;", ": "),
    "answer first": "정답 단어1 단어2 단어3\n"
    + re.sub(r"(\S+ \S+ \S+) (\S+)", r"\2 \1", QUESTIONS),
    "numbered header": "국가1 수도1 국가2 수도2\n" + QUESTIONS,
    "header": "a b c d\n" + QUESTIONS,
    "title": "내 유추 검사 세트\n단어1 단어2 단어3 정답\n" + QUESTIONS,
    "title alone": "유추 세트\n" + QUESTIONS,
}


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "set.csv").write_bytes(text.encode(saved_as))
        return load_set(str(tmp_path / "set.csv"), **options)

    return read


def test_clean_files(read):
    pairs = read(PAIRS)
    assert pairs.words == [("사과", "배"), ("개", "고양이"), ("바다", "연필")]
    assert pairs.layout.ratings == [7.5, 6, 0.25]
    layout = read(QUESTIONS).layout
    assert [section.name for section in layout.sections] == ["수도", "조사"]
    assert layout.section_of == [0, 0, 1]
    assert (layout.first_pair, layout.second_pair) == ([0, 1, 2], [1, 0, 3])
    assert layout.words is None


@pytest.mark.parametrize("clean", [PAIRS, QUESTIONS], ids=["pairs", "questions"])
@pytest.mark.parametrize("change", ANY_FILE)
def test_however_it_was_saved(read, clean, change):
    assert read(ANY_FILE[change](clean)) == read(clean)


@pytest.mark.parametrize("name", PAIR_FILES)
def test_pair_files_as_people_write_them(read, name):
    assert read(PAIR_FILES[name]) == read(PAIRS)


@pytest.mark.parametrize("name", QUESTION_FILES)
def test_analogy_files_as_people_write_them(read, name):
    assert read(QUESTION_FILES[name]) == read(QUESTIONS)


@pytest.mark.parametrize(
    ("clean", "rows"),
    [
        (PAIRS, [["제목"], [], ["단어1", "단어2", "점수"], ["사과", "배", 7.5], ["개", "고양이", 6],
                 ["바다 ", "연필", "0,25"]]),
        (QUESTIONS, [[line] if ":" in line else line.split() for line in QUESTIONS.splitlines()]),
    ],
    ids=["pairs", "questions"],
)  # fmt: skip
def test_xlsx(read, tmp_path, clean, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.create_sheet("빈 시트")
    book.save(tmp_path / "set.xlsx")
    assert load_set(str(tmp_path / "set.xlsx")).layout == read(clean).layout


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (PAIRS + "해,달\n", 4),
        (PAIRS + "해,달,\n", 4),
        (PAIRS + "해,,3\n", 4),
        (PAIRS + "해,달,높음\n", 4),
        (PAIRS + "해,달,nan\n", 4),
        (PAIRS + "해,달,7,5\n", 4),
        (PAIRS + '"해,달,7\n' + PAIRS, 4),
        ("해,달\n" + PAIRS, 1),
        ("해,달,높음\n" + PAIRS, 1),
        ("해 달 7\n" + PAIRS, 1),
        ("해,달,7x\nword1,word2,score\n" + PAIRS, 1),
        ("word1,word2,score\n해,달\n" + PAIRS, 2),
        ("word1,word2,score\n해 달\n" + PAIRS, 2),
        (PAIRS + '해,달,"1,250"\n', 4),
        (QUESTIONS + "가 나 다\n", 6),
        (QUESTIONS + "가 나 다 라 마\n", 6),
        ("가 나 다\n가 나 다 라\n마 바 사 아\n", 1),
        ("내 유추 검사 세트\n" + QUESTIONS, 1),
        ("가 나 다 라\n마 바 사 아\na b c d\n자 차 카 타\n", 3),
        (QUESTIONS.replace("-은", "#NAME?"), 5),
    ],
)
def test_a_malformed_row_is_an_error_with_its_line(read, text, line):
    with pytest.raises(KovecError, match=rf"set\.csv, line {line}: "):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no items"),
        ("word1,word2,score\n", "two words and a rating"),
        ("사과,배,7,5\n개,고양이,6,25\n", "several columns of numbers"),
        ("사과 배\n개 고양이\n", "two words and a rating"),
    ],
)
def test_files_that_are_no_set(read, text, message):
    with pytest.raises(KovecError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_another_encoding_needs_its_setting(read, encoding):
    with pytest.raises(KovecError, match=r"set\.csv is not UTF-8.*CP949.*encoding"):
        read(PAIRS, saved_as=encoding)
    assert read(PAIRS, saved_as=encoding, encoding=encoding) == read(PAIRS)


@pytest.mark.parametrize("first", ["w1 w2 w3 w4", "a b c d", "word1 word2 word3 word4"])
def test_a_question_that_only_looks_like_a_header_is_kept(read, first):
    second = " ".join(reversed(first.split()))
    assert len(read(f"{first}\n{second}\n가 나 다 라\n").words) == 3


def test_an_edit_changes_the_key(read):
    edits = [PAIRS, PAIRS.replace("7.5", "7.6"), PAIRS.replace("배", "감")]
    assert len({read(text).layout.key for text in edits}) == 3
