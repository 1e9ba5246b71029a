"""A test set in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from bench.keys import make_key
from bench.scoring.outcomes import Section, SetLayout

# Raise it when a change gives other outcomes from the same vectors and set.
STAGE_VERSION = 1

Item = tuple[str, ...]


@dataclass(frozen=True)
class EvalSet:
    name: str
    layout: SetLayout
    words: list[Item]


def similarity_set(
    name: str, pairs: list[Item], ratings: list[float], quotable: bool = False
) -> EvalSet:
    layout = SetLayout(
        key=make_key("similarity", STAGE_VERSION, pairs, ratings, quotable),
        kind="similarity",
        ratings=ratings,
        words=pairs if quotable else None,
    )
    return EvalSet(name, layout, pairs)


def analogy_set(
    name: str, sections: Sequence[tuple[Section, list[Item]]], quotable: bool = False
) -> EvalSet:
    numbered = [(number, item) for number, (_, items) in enumerate(sections) for item in items]
    pairs: dict[tuple[int, Item], int] = {}

    def pair_numbers(side: slice) -> list[int]:
        # A pair that is also asked backwards is still one pair's worth of evidence.
        return [
            pairs.setdefault((number, tuple(sorted(item[side]))), len(pairs))
            for number, item in numbered
        ]

    words = [item for _, item in numbered]
    headings = [section for section, _ in sections]
    described = [section.model_dump() for section in headings]
    layout = SetLayout(
        key=make_key("analogy", STAGE_VERSION, described, numbered, quotable),
        kind="analogy",
        sections=headings,
        section_of=[number for number, _ in numbered],
        first_pair=pair_numbers(slice(0, 2)),
        second_pair=pair_numbers(slice(2, 4)),
        words=words if quotable else None,
    )
    return EvalSet(name, layout, words)
