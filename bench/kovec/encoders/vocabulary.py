"""Vocabularies that tag their words (사과/NNG) or spell them in jamo (ㅅㅏ-ㄱㅘ-), made plain."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from kovec.corpus.settings import TokenForm
from kovec.corpus.tokenizers.lemmas import spell
from kovec.corpus.tokenizers.morphemes import Morpheme, Role, sejong_role
from kovec.encoders.embedding import Embedding
from kovec.encoders.lookup import likely_form, sample_of
from kovec.text import HANGUL

# The Sejong corpus numbers its homographs: 사과__05/NNG.
_TAGGED = re.compile(
    r"(?P<form>.+?)(?:__?\d\d)?(?:[/_|:#(-]|__|::)(?P<tag>[A-Za-z][A-Za-z+_-]{0,40})\)?"
)
_OKT_GRAMMATICAL = ("Josa", "Eomi", "PreEomi", "Suffix")
_OKT_PREDICATES = ("Verb", "Adjective")

# In Unicode's order. Some files spell a compound letter as the two keys that type it.
_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
_FINALS = "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
_VOWEL_KEYS = "ㅗㅏ|ㅗㅐ|ㅗㅣ|ㅜㅓ|ㅜㅔ|ㅜㅣ|ㅡㅣ"
_FINAL_KEYS = "ㄱㅅ|ㄴㅈ|ㄴㅎ|ㄹㄱ|ㄹㅁ|ㄹㅂ|ㄹㅅ|ㄹㅌ|ㄹㅍ|ㄹㅎ|ㅂㅅ"
_KEYS = [*_VOWEL_KEYS.split("|"), *_FINAL_KEYS.split("|")]
_COMPOUNDS = dict(zip(_KEYS, "ㅘㅙㅚㅝㅞㅟㅢㄳㄵㄶㄺㄻㄼㄽㄾㄿㅀㅄ", strict=True))
# A consonant before a vowel opens the next syllable.
_SYLLABLE = (
    f"([{_INITIALS}])({_VOWEL_KEYS}|[{_VOWELS}])(?:({_FINAL_KEYS}|[{_FINALS}])(?![{_VOWELS}]))?"
)


class Vocabulary(NamedTuple):
    embedding: Embedding
    form: TokenForm
    # What was done to the words.
    notes: list[str]


def plain_vocabulary(embedding: Embedding, tokens: TokenForm | None = None) -> Vocabulary:
    """The vectors under the spellings that test sets use. Ordinary ones come back as they are.

    `tokens` is their token form. Left out, it is `lemma` for tagged words, and else is judged.
    """
    sample = list(filter(re.compile(f"[{HANGUL}]").search, sample_of(embedding.words)))
    untagged = [match["form"] for match in map(_TAGGED.fullmatch, sample) if match]
    tagged = 2 * len(untagged) > len(sample)
    jamo = _Jamo.of(untagged if tagged else sample)
    if not tagged and not jamo:
        return Vocabulary(embedding, tokens or likely_form(embedding), [])

    parts = [_form_and_tag(word) if tagged else (word, "") for word in embedding.words]
    if jamo:
        parts = [(jamo.compose(form), tag) for form, tag in parts]
    words = [form for form, _ in parts] if tokens in ("surface", "eojeol") else _lemmas(parts)
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word, row)
    merged = len(embedding.words) - len(rows)
    vectors = embedding.vectors[list(rows.values())] if merged else embedding.vectors
    subwords = embedding.subwords
    if subwords and jamo:
        subwords = replace(subwords, letters=jamo.letters)
    counts = None if embedding.counts is None else embedding.counts[list(rows.values())]
    plain = Embedding(list(rows), vectors, subwords, counts)
    notes = ["tagged words: their tags were taken off"] * tagged
    notes += ["words in jamo: they were joined into syllables"] * bool(jamo)
    if merged:
        notes[-1] += f", and {merged:,} that then repeat an earlier word were left out"
    return Vocabulary(plain, tokens or ("lemma" if tagged else likely_form(plain)), notes)


def _form_and_tag(word: str) -> tuple[str, str]:
    match = _TAGGED.fullmatch(word)
    return (match["form"], match["tag"]) if match else (word, "")


def _lemmas(parts: list[tuple[str, str]]) -> list[str]:
    # Okt gives whole predicates (먹다, 먹었다), and its forerunner gave their stems.
    whole = [form.endswith("다") for form, tag in parts if tag in _OKT_PREDICATES]
    stems = _OKT_PREDICATES if 20 * sum(whole) < len(whole) else ()
    return [_lemma(form, "VV" if tag in stems else tag) for form, tag in parts]


def _lemma(form: str, tag: str) -> str:
    first = re.split("[+_-]", tag)[0]
    role = sejong_role(first.upper()) if len(first) <= 3 else Role.WORD
    if role is Role.GRAMMATICAL or tag in _OKT_GRAMMATICAL:
        return spell(Morpheme(form.removeprefix("-"), Role.GRAMMATICAL))
    # MeCab's fused predicates (갔/VV+EP) are no stems.
    return form if "+" in tag or form[1:].endswith("다") else spell(Morpheme(form, role))


class _Jamo:
    def __init__(self, filler: str) -> None:
        self._syllable = re.compile(f"{_SYLLABLE}(?:{re.escape(filler)})?")
        # How this vocabulary spells each syllable met so far, as `str.translate` takes it.
        self.letters: dict[int, str] = {}

    @classmethod
    def of(cls, words: list[str]) -> "_Jamo | None":
        """None unless most of the words are in jamo."""
        spelt = [w for w in words if re.search(_SYLLABLE, w) and not re.search("[가-힣]", w)]
        if 2 * len(spelt) <= len(words):
            return None
        # A filler, such as e or -, is what follows most syllables that have no final.
        followers = Counter(
            word[match.end() : match.end() + 1]
            for word in spelt
            for match in re.finditer(_SYLLABLE, word)
            if not match[3]
        )
        filler = max(followers, key=followers.__getitem__, default="")
        return cls("" if filler in _INITIALS else filler)

    def compose(self, word: str) -> str:
        return self._syllable.sub(self._joined, word)

    def _joined(self, match: re.Match[str]) -> str:
        initial, vowel, final = (_COMPOUNDS.get(part, part) for part in match.groups(""))
        opening = _INITIALS.index(initial) * len(_VOWELS) + _VOWELS.index(vowel)
        code = ord("가") + opening * (len(_FINALS) + 1) + (_FINALS.index(final) + 1 if final else 0)
        self.letters.setdefault(code, match[0])
        return chr(code)
