"""Korean spelling: the one form of an ending, and which morphemes can be written as a piece."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from kovec.corpus.tokenizers.morphemes import AnalysedPiece, Morpheme, Role, sejong_morpheme

_PAST = re.compile("^(?:[았었였앴얐앗엇엿]|[ㅏㅓㅕ]?ㅆ)")
_HARMONIC_VOWEL = re.compile("^(?:[아여ㅏㅓㅕㅔ]|[애러](?=서)|[애에예](?=요))")

# What may happen where two morphemes meet, at the +.
_SOUND_CHANGES = [
    (re.compile(before), after)
    for before, after in [
        (r"(?<=[ㅏㅓㅐㅔㅕ])\+ㅓ", ""),  # 가, 보내
        (r"\+ㅓ", "ㅏ"),  # 막아
        (r"ㅡ\+ㅓ", "ㅓ"),  # 써
        (r"ㅡ\+ㅓ", "ㅏ"),  # 바빠
        (r"ㅣ\+ㅓ", "ㅕ"),  # 마셔
        (r"(?<=ㄴㅗ)ㅎ(?=\+?[ㅏㅓ])", ""),  # 놔
        (r"ㅚ\+ㅓ", "ㅙ"),  # 돼
        (r"ㅢ\+ㅓ", "ㅡㅕ"),  # 쓰여
        (r"(?<=ㅅ)ㅣ\+ㅓ(?=ㅛ)", "ㅔ"),  # 세요
        (r"ㅣ\+ㅓ(?=ㅛ)", "ㅖ"),  # 예요
        (r"(?:^|(?<=ㅣ))\+ㅓ(?=ㅛ)", "ㅔ"),  # 이에요
        (r"(?<=[ㅎㄷㄹㅉ])[ㅏㅓ]\+ㅓ", "ㅐ"),  # 해, 그래
        (r"(?:^|(?<=ㅎㅏ)|(?<=ㅣ))\+ㅓ", "ㅕ"),  # 하여
        (r"(?<=ㅍ)ㅜ\+ㅓ", "ㅓ"),  # 퍼
        (r"(?<=ㄹ)ㅡ\+ㅓ", "ㄹㅓ"),  # 불러
        (r"(?<=ㄹ)ㅡ\+ㅓ", "ㄹㅏ"),  # 몰라
        (r"(?:^|(?<=ㄹㅡ))\+ㅓ", "ㄹㅓ"),  # 이르러
        (r"ㄹ\+ㅡ?(?=[ㄴㄹㅂㅅㅗ])", ""),  # 만든
        (r"[ㄹㅅ]\+$", ""),  # 빠져드(는)
        (r"(?<=ㅁㅏ)ㄹ\+ㅓ", ""),  # 마라
        (r"ㄷ\+(?![ㄱ-ㅎ])", "ㄹ+"),  # 들어
        (r"ㅅ\+(?=[ㅏ-ㅣ])", ""),  # 지어
        (r"ㅅ\+ㅓ", "ㅏ"),  # 나아
        (r"ㅂ\+ㅡ?", "ㅜ+"),  # 추운
        (r"ㅂ\+ㅓ", "ㅗㅏ"),  # 도와
        (r"(?<=ㅂㅚ)ㅂ\+ㅡ?", "+"),  # 뵐
        (r"(?<=ㅅㅡㄹㅓ)ㅂ\+(?=ㄴ)", ""),  # 갑작스런
        (r"(?<=..[ㅏㅑㅓㅕ])ㅎ\+ㅡ?", ""),  # 그런
        (r"(?<=..)[ㅏㅓ]ㅎ\+ㅓ", "ㅐ"),  # 빨개
        (r"(?<=..)ㅓㅎ\+ㅓ", "ㅔ"),  # 누레
        (r"ㅑㅎ\+ㅓ", "ㅒ"),  # 하얘
        (r"(?<=[ㅏ-ㅣㄹ])\+ㅡ", ""),  # 가면
        (r"ㅎㅏ\+ㄱ(?=[ㅔㅣㅓ]|ㅗㅈ)", "ㅋ"),  # 가능케
        (r"ㅎㅏ\+ㄷ(?=ㅗㄹ)", "ㅌ"),  # 토록
        (r"ㅎㅏ\+ㅈ", "ㅊ"),  # 흔치
        (r"(?<=[ㄱㅂㅅ])ㅎㅏ\+(?=[ㄱㄷㅈ])", ""),  # 넉넉지
        (r"(?<=[ㅑㅕ])\+ㅎㅏ$", ""),  # 해야겠다
        (r"(?<=[ㄷㄹㅉ])[ㅏㅣ]\+ㅎㅏ$", "ㅏ"),  # 간댔다, 어째서
        (r"(?<=[ㅈㅊ])ㅣ\+(?=ㅏㄴ)", ""),  # 잖아
        (r"ㅣ\+?(?=ㅣㅆ)", ""),  # 재밌다
        (r"ㅣ\+ㅗ$", "ㅛ"),  # 아뇨
        (r"(?:(?<=ㄱㅓ)|(?<=ㅁㅜㅓ))ㅅ\+", "+"),  # 걸, 무얼
        (r"(?<=ㄱㅓ)ㅅ\+ㅣ$", ""),  # 저거다
        (r"ㅓ\+[ㅣㅢㅔ]|ㅔ\+ㅔ", "ㅔ"),  # 게, 제
        (r"(?<=^ㄴ)ㅏ\+[ㅢㅔ]", "ㅐ"),  # 내
        (r"(?<=^ㄴㅜ)ㄱㅜ\+(?=ㄱ)", ""),  # 누가
    ]
]

# The few that need no +, and so may follow another.
_LATER_CHANGES = [change for change in _SOUND_CHANGES if r"\+?" in change[0].pattern]

_PLAIN_ENDINGS = [
    *(sejong_morpheme(form, "ETM") for form in "ㄴㄹ는은을"),
    *(sejong_morpheme(form, "ETN") for form in "ㅁ음"),
    sejong_morpheme("어", "EC"),
    sejong_morpheme("었", "EP"),
]
_WITHOUT_EU = {"으": "", "은": "ㄴ", "을": "ㄹ", "음": "ㅁ", "읍": "ㅂ"}


def _compatibility_jamo(*codes: int) -> dict[int, str]:
    letters = {code: unicodedata.name(chr(code)).split(" ", 2)[2] for code in codes}
    return {code: unicodedata.lookup(f"HANGUL LETTER {name}") for code, name in letters.items()}


# The dictionary spells one ending with initial, final or compatibility jamo.
JAMO = _compatibility_jamo(*range(0x1100, 0x1113), *range(0x11A8, 0x11C3))

_VOWELS = _compatibility_jamo(*range(0x1161, 0x1176))
# Without the silent ㅇ, 었 is ㅓㅆ, which joins what is before it, and 봐 is 보아.
_LETTERS = JAMO | _VOWELS | {0x110B: "", 0x11B1: "ㄹㅁ", 0x116A: "ㅗㅏ", 0x116F: "ㅜㅓ"}


def standard_form(morpheme: Morpheme) -> str:
    """The form in compatibility jamo. An ending's 아, 여, ㅏ or ㅕ is 어, whatever the stem."""
    form = morpheme.form.translate(JAMO)
    if morpheme.role is not Role.GRAMMATICAL:
        return form
    if not morpheme.tag.startswith("E"):
        return "이" if form == "ㅣ" else form
    form = _HARMONIC_VOWEL.sub("어", _PAST.sub("었", form))
    # Hannanum gives the past of 가다 as 아.
    return "었" if form == "어" and morpheme.tag.startswith("EP") else form


def can_spell(morphemes: Sequence[Morpheme], surface: str) -> bool:
    """Whether the morphemes, joined by regular or irregular conjugation, give the surface."""
    forms = [_letters(standard_form(morpheme)) for morpheme in morphemes]
    wanted = _letters(surface)
    if "".join(forms) == wanted:
        return True
    spellings = {""}
    for morpheme, form, following in zip(morphemes, forms, [*forms[1:], ""], strict=True):
        joined = {text for left in spellings for text in _joinings(left, form)}
        # The copula may go unwritten, as in 의사다, though not in 의사인.
        is_optional = morpheme.role is Role.COPULA and following not in ("ㄴ", "ㄹ", "ㅁ")
        spellings = joined | spellings if is_optional else joined
    if len(morphemes) > 1 and morphemes[-1].role is Role.PREDICATE:
        # This stem's ending, which may change it, is in the next piece.
        spellings = {text for left in spellings for text in _joinings(left, "")}
    return wanted in spellings


def _joinings(left: str, right: str) -> list[str]:
    # No change reaches further than this, so the same few seams come again and again.
    return [left[:-5] + seam + right[3:] for seam in _seams(f"{left[-5:]}+{right[:3]}")]


@cache
def _seams(seam: str) -> set[str]:
    found = {seam.replace("+", "")}
    for before, after in _SOUND_CHANGES if "+" in seam else _LATER_CHANGES:
        if before.search(seam):
            found |= _seams(before.sub(after, seam))
    return found


def _letters(text: str) -> str:
    return unicodedata.normalize("NFD", text.translate(JAMO)).translate(_LETTERS)


def checked(analysis: AnalysedPiece) -> AnalysedPiece:
    """Whatever the dictionary says, the nearest reading that gives the surface, or one word."""
    surface, parts = analysis
    if len(parts) == 1:
        return analysis
    believed = (reading for reading in _readings(surface, parts) if can_spell(reading, surface))
    return AnalysedPiece(surface, next(believed, (Morpheme(surface, Role.WORD),)))


def _readings(surface: str, parts: tuple[Morpheme, ...]) -> Iterator[tuple[Morpheme, ...]]:
    first = parts[0]
    # The dictionary has both 쉽 + ㄴ and 쉽 + 은 for 쉬운. The 으 stays only where it is written.
    yield (first, *map(_without_eu, parts[1:]))
    yield parts
    # Some entries take in their neighbours: 를 is 의대 + 를.
    for length in range(len(parts) - 1, 0, -1):
        for start in range(len(parts) - length + 1):
            if parts[start + length - 1].role is not Role.COPULA:
                yield parts[start : start + length]
    if first.role is Role.PREDICATE:  # 떠난 is 떠나 + ㄹ, and 쌓았 is 쌓이 + 었.
        yield from ((first, ending) for ending in _PLAIN_ENDINGS)
        yield (first._replace(form=first.form.removesuffix("이") or first.form), *parts[1:])
        return
    for end in range(1, len(surface)):  # 당은 is 민주당 + 은.
        if first.role is Role.WORD or first.form.endswith(surface[:end]):
            yield (first._replace(form=surface[:end]), *parts[1:])


def _without_eu(morpheme: Morpheme) -> Morpheme:
    start, rest = morpheme.form[0], morpheme.form[1:]
    if not morpheme.tag.startswith("E"):
        return morpheme
    return morpheme._replace(form=_WITHOUT_EU.get(start, start) + rest)
