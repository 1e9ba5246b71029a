import bz2
import gzip
import json
import lzma
from collections import Counter

import py7zr
import pytest

from bench.corpus.prose import clean
from bench.errors import KovecError

pytestmark = pytest.mark.usefixtures("without_workers")

PROSE = ["서울은 한국의 수도이다.", "부산은 항구이다."]
NAMUWIKI = [
    {"namespace": "0", "title": "서울", "text": "'''서울'''은 [[한국]]의 수도이다.[* 각주]"},
    {"namespace": "1", "title": "틀", "text": "틀의 글이다."},
    {"namespace": 0, "title": "경성", "text": "#redirect 서울\n"},
    {"namespace": 0, "title": "부산", "text": "== 개요 ==\n부산은 항구이다."},
]


def page(text, namespace=0, extra=""):
    revision = f"<revision><text>{text}</text></revision>"
    return f"<page><title>제목</title><ns>{namespace}</ns>{extra}{revision}</page>\n"


def export_parts(version="0.11"):
    return [
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{version}/"><siteinfo><namespaces>'
        '<namespace key="6">Файл</namespace></namespaces></siteinfo>\n',
        page(
            "'''서울'''({{소리}})은 [[한국]]의 수도이다.[[Файл:a.png|설명]]&lt;ref&gt;&lt;/ref&gt;"
        ),
        page("토론이다.", namespace=1)
        + page("#넘겨주기 [[서울]]", extra='<redirect title="서울"/>'),
        page("[[부산광역시|부산]]은 항구이다."),
        "</mediawiki>\n",
    ]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


XML = "".join(export_parts()).encode()
EXTRACTED = (
    '<doc id="1" url="?curid=1" title="서울">\n서울\n\n서울(, )은 한국의 수도이다.formula_1\n'
    '역사.\n\n</doc>\n<doc id="2" url="?curid=2" title="빈">\n빈\n\n\n</doc>\n'
    '<doc id="3" url="?curid=3" title="부산">\n부산\n\n[[부산]]은 항구이다.&lt;br&gt;\n</doc>\n'
).encode()
FILES = {
    "dump.xml": XML,
    "old.xml": "".join(export_parts("0.10")).encode(),
    "dump.xml.gz": gzip.compress(XML),
    "dump.xml.xz": lzma.compress(XML),
    "multistream1.xml-p1p9.bz2": b"".join(bz2.compress(p.encode()) for p in export_parts()),
    "wiki_00": EXTRACTED,
    "wiki_01": json_lines(
        {"id": "1", "url": "?curid=1", "title": "제목", "text": f"역사.\n{text}"} for text in PROSE
    ),
    "namuwiki.json": json.dumps(NAMUWIKI).encode(),
    "indented.json": json.dumps(NAMUWIKI, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "namuwiki.jsonl": json_lines(NAMUWIKI),
    "news.jsonl": json_lines({"text": text} for text in PROSE),
    "plain.txt": "\r\n\r\n".join(PROSE).encode("utf-8-sig"),
}


def cleaned(tmp_path, name, content, **settings):
    (tmp_path / name).write_bytes(content)
    return list(clean(tmp_path / name, **settings))


def seven_zip(tmp_path, *contents):
    with py7zr.SevenZipFile(tmp_path / "packed.7z", "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(content, f"{number}.json")
    return (tmp_path / "packed.7z").read_bytes()


def parquet_file(tmp_path):
    import pyarrow
    from pyarrow import parquet

    records = [record | {"namespace": str(record["namespace"]).strip("0")} for record in NAMUWIKI]
    parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "table", row_group_size=2)
    return (tmp_path / "table").read_bytes()


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_prose(tmp_path, name):
    assert cleaned(tmp_path, name, FILES[name]) == PROSE


def test_namuwiki_in_its_archive_and_as_parquet(tmp_path):
    assert cleaned(tmp_path, "a.7z", seven_zip(tmp_path, FILES["namuwiki.json"])) == PROSE
    assert cleaned(tmp_path, "a.parquet", parquet_file(tmp_path)) == PROSE


def test_drops_are_counted_by_reason(tmp_path):
    dropped = Counter()
    cleaned(tmp_path, "dump.xml", XML, dropped=dropped)
    reasons = ["non-article pages", "redirects", "templates", "references", "file links"]
    assert +dropped == dict.fromkeys(reasons, 1)


@pytest.mark.parametrize("name", [name for name in FILES if name != "plain.txt"])
def test_a_truncated_file_is_an_error_that_names_it(tmp_path, name):
    with pytest.raises(KovecError, match=f"{name}.*truncated"):
        cleaned(tmp_path, name, FILES[name][:-4])


def test_a_dump_cut_between_its_streams_is_truncated(tmp_path):
    streams = b"".join(bz2.compress(part.encode()) for part in export_parts()[:-1])
    with pytest.raises(KovecError, match="truncated"):
        cleaned(tmp_path, "dump.bz2", streams)


@pytest.mark.parametrize(("suffix", "module"), [("bz2", bz2), ("xz", lzma), ("gz", gzip)])
def test_a_damaged_later_stream_of_plain_text_is_not_taken_for_the_end(tmp_path, suffix, module):
    first, second = (module.compress(f"{text}\n".encode()) for text in PROSE)
    assert cleaned(tmp_path, f"whole.{suffix}", first + second) == PROSE
    with pytest.raises(KovecError, match="corrupt"):
        cleaned(tmp_path, f"damaged.{suffix}", first + b"??" + second[2:])


def test_padding_after_xz_streams_may_be_of_any_length(tmp_path):
    padded = [lzma.compress(f"{text}\n".encode()) + bytes(200_000) for text in PROSE]
    assert cleaned(tmp_path, "padded.xz", b"".join(padded)) == PROSE


def test_damaged_archives_and_tables(tmp_path):
    archive = seven_zip(tmp_path, FILES["namuwiki.json"])
    for damaged in (archive[:-9], archive[:60] + b"????" + archive[64:]):
        with pytest.raises(KovecError, match=r"a\.7z is truncated or corrupt"):
            cleaned(tmp_path, "a.7z", damaged)
    with pytest.raises(KovecError, match="holds 2 files"):
        cleaned(tmp_path, "a.7z", seven_zip(tmp_path, b"[]", b"[]"))
    with pytest.raises(KovecError, match="truncated or corrupt"):
        cleaned(tmp_path, "a.parquet", parquet_file(tmp_path)[:-9])


@pytest.mark.parametrize(
    "text", ['[{"text": "가"} {"text": "나"}]', '[{"text": "가"}] x', "[{}, 3]"]
)
def test_malformed_json_is_an_error(tmp_path, text):
    with pytest.raises(KovecError, match=r"a\.json: "):
        cleaned(tmp_path, "a.json", text.encode())


def test_a_dump_with_a_damaged_beginning_is_not_read_as_plain_text(tmp_path):
    with pytest.raises(KovecError, match=r"does not begin as a \.json file"):
        cleaned(tmp_path, "a.json", b"// saved from the web\n" + FILES["namuwiki.json"])


def test_json_records_larger_than_the_buffer_and_lone_surrogates(tmp_path):
    texts = ["가" * 400_000, "앞\udef0뒤", "나" * 900_000, "끝"]
    content = json.dumps([{"text": text} for text in texts]).encode()
    assert cleaned(tmp_path, "a.json", content) == [texts[0], "앞 뒤", *texts[2:]]


def test_a_huge_line_loses_no_word(tmp_path):
    parts = cleaned(tmp_path, "a.txt", ("가나다라마바 " * 300_000).encode())
    assert len(parts) > 1
    assert Counter(" ".join(parts).split()) == {"가나다라마바": 300_000}


@pytest.mark.parametrize("entity", ['SYSTEM "{secret}"', '"비밀비밀비밀"'])
def test_xml_entities_are_never_expanded(tmp_path, entity):
    secret = tmp_path / "secret"
    secret.write_text("비밀", encoding="utf-8")
    declared = f"<!DOCTYPE mediawiki [<!ENTITY e {entity.format(secret=secret.as_uri())}>]>"
    with pytest.raises(KovecError, match="DOCTYPE"):
        cleaned(tmp_path, "a.xml", f"{declared}<mediawiki>{page('&e;')}</mediawiki>".encode())


def test_an_oversized_page_is_skipped_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.corpus.formats.mediawiki.LONGEST_RECORD", 20)
    dump, dropped = f"<mediawiki>{page('가' * 21)}{page('작다.')}</mediawiki>", Counter()
    assert cleaned(tmp_path, "a.xml", dump.encode(), dropped=dropped) == ["작다."]
    assert dropped["oversized pages"] == 1


def test_cp949_names_its_cause_and_its_setting(tmp_path):
    content = "\n".join(PROSE).encode("cp949")
    with pytest.raises(KovecError, match=r"a\.txt is not UTF-8.*CP949.*encoding"):
        cleaned(tmp_path, "a.txt", content)
    assert cleaned(tmp_path, "a.txt", content, encoding="cp949") == PROSE


def test_another_text_field(tmp_path):
    content = json_lines({"body": text} for text in PROSE)
    with pytest.raises(KovecError, match=r"line 1 .*fields are body.*text_field"):
        cleaned(tmp_path, "a.jsonl", content)
    assert cleaned(tmp_path, "a.jsonl", content, text_field="body") == PROSE


def test_plain_text_is_never_taken_for_markup(tmp_path):
    lines = ["[속보] 함수 f()와 [[괄호]]", "개요."]
    assert cleaned(tmp_path, "a.txt", "\n".join(lines).encode()) == lines


def test_folders_and_globs_skip_hidden_files_and_a_dumps_index(tmp_path):
    folder = tmp_path / "text [2022]"
    for name, text in {
        "AA/wiki_00": PROSE[0],
        "AB/wiki_00": PROSE[1],
        ".git/config": "숨김",
        "kowiki-multistream-index.txt": "1:2:제목",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    assert list(clean(folder)) == list(clean(folder / "*" / "wiki_*")) == PROSE


def test_duplicate_paragraphs_can_be_dropped(tmp_path):
    content, dropped = "\n".join(PROSE * 2).encode(), Counter()
    assert cleaned(tmp_path, "a.txt", content) == PROSE * 2
    assert cleaned(tmp_path, "a.txt", content, drop_duplicates=True, dropped=dropped) == PROSE
    assert dropped["duplicate paragraphs"] == 2


def test_a_source_without_korean_says_so(tmp_path, capsys):
    cleaned(tmp_path, "a.txt", b"Only English.")
    assert "a.txt has no Korean text" in capsys.readouterr().err


def test_real_dumps(real_data):
    berlin = list(clean(real_data / "dumps" / "kowiki-berlin.xml.bz2"))
    assert berlin[0].startswith("베를린(Berlin)은 독일의")
    namuwiki = "\n".join(clean(real_data / "dumps" / "namuwiki-sample.json"))
    assert len(namuwiki) > 20_000
    assert "#redirect" not in namuwiki
