"""The three tests: what each asks, and how an answer is scored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from kovec.encoders.base import Encoder
from kovec.evaluations.base import Record, Scoring
from kovec.evaluations.dictionary.base import DictionaryEvaluation, Question
from kovec.evaluations.dictionary.entries import BANDS, Entry, stem
from kovec.evaluations.likeness import Likeness, Similarities, text_likeness, word_likeness
from kovec.evaluations.metrics import TIE, MeanScore
from kovec.evaluations.outcome import Outcome
from kovec.models.base import Cost
from kovec.stats.bootstrap import Mask

NEIGHBOURS = 10
_APART = "no shared syllable"
# A larger group is a chain through ambiguous words, and no longer a set of synonyms.
_LARGEST_GROUP = 50


class RankedAnswer(DictionaryEvaluation):
    """A question scores 1 ÷ its answer's rank."""

    def ranked(
        self,
        likeness: Likeness,
        queries: NDArray[np.intp],
        scoring: Scoring,
        watch: Callable[[int, Similarities, float], None] = lambda item, row, bar: None,
    ) -> Outcome:
        """`watch` sees each question's similarities, and the one that a rival has to reach."""
        covered: Mask = likeness.known_queries[queries]
        covered &= likeness.known[[right[0] for right in self.right]]
        ranks, nearest = np.full(self.items, np.inf), np.full(self.items, -1)
        for item, row in self.answered(likeness, queries, covered, scoring):
            right = likeness.columns(self.right[item])
            bar = row[right[0]] - TIE
            watch(item, row, bar)
            row[right] = -np.inf
            ahead, known = np.count_nonzero(row >= bar), len(row) - len(right)
            rivals = len(self.candidates) - len(self.right[item])
            # Each known rival stands for its share of the unknown ones too.
            ranks[item] = 1 + rivals * (ahead / known if known else 1)
            if ahead and self.quotable:
                nearest[item] = row.argmax()
        return self.outcome_of(likeness, covered, 1 / ranks, nearest)

    def scale(self, outcome: Outcome) -> float:
        """The score of a question whose answer ranks first."""
        return 1.0

    def item_columns(self, outcome: Outcome) -> Record:
        # Stored beside the scores, the ranks would double the size of a run.
        ranks = self.scale(outcome) / np.where(outcome.covered, outcome["score"], np.nan)
        return super().item_columns(outcome) | {"rank": ranks.astype(np.float64).round(1)}

    def cost(self, vector_size: int) -> Cost:
        words = len(self.candidates)
        seconds = 0.5 + self.items * words * (vector_size + 30) / 3e10
        return Cost(seconds, 12 * vector_size * (words + self.items))


class Synonyms(RankedAnswer):
    """Given a word, where does its synonym rank among the headwords?"""

    metrics = {
        "mrr": MeanScore(),
        "mrr_covered": MeanScore(covered_only=True),
        "mrr_no_shared_syllable": MeanScore(group=_APART),
    }
    kind = "synonyms"
    item_noun = "synonym questions"
    shown_beside = ("mrr_covered", "mrr_no_shared_syllable", "antonym_rate", "candidate_coverage")

    # Those of each word that is asked about and has any.
    antonyms: dict[str, list[str]] = Field(default={}, exclude=True)

    @classmethod
    def questions(cls, entries: Sequence[Entry], groups: dict[str, str]) -> list[Question]:
        synonyms, bands, sizes = (
            _related(entries, "synonyms"),
            _bands(entries),
            Counter(groups.values()),
        )
        # The entry that lists a pair tells which of two homographs is meant.
        listing = {frozenset((one.word, other)): one for one in entries for other in one.synonyms}

        def question(word: str, answer: str) -> Question:
            shared = set(stem(word)) & set(stem(answer))
            sections = {
                "spelling": "shared syllable" if shared else _APART,
                "part of speech": listing[frozenset((word, answer))].part_of_speech,
                "frequency": max(bands[word], bands[answer], key=[*BANDS, ""].index),
            }
            right = [answer, word, *sorted(synonyms[word] - {answer})]
            busier = max((len(synonyms[one]), one) for one in (word, answer))
            chained = sizes[groups[word]] > _LARGEST_GROUP
            return Question((word, answer), sections, right, busier if chained else None)

        return [question(word, answer) for word in synonyms for answer in synonyms[word]]

    @classmethod
    def further_fields(cls, entries: Sequence[Entry], asked: list[Question]) -> Record:
        antonyms = _related(entries, "antonyms")
        own = {one.words[0]: antonyms.get(one.words[0], set()) - set(one.right) for one in asked}
        return {"antonyms": {word: sorted(others) for word, others in own.items() if others}}

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        likeness = word_likeness(encoder, self.candidates)
        number = {word: at for at, word in enumerate(self.candidates)}
        outranks: list[bool] = []

        def watch_antonyms(item: int, row: Similarities, bar: float) -> None:
            antonyms = map(number.__getitem__, self.antonyms.get(self.words[item][0], ()))
            outranks.extend(row[likeness.columns(antonyms)] >= bar)

        outcome = self.ranked(likeness, self.headwords, scoring, watch_antonyms)
        # As for a metric, a handful out of many gives no figure.
        needed = min(10, sum(len(self.antonyms.get(word, ())) for word, _ in self.words) // 10)
        rate = {"antonym_rate": float(np.mean(outranks))} if len(outranks) > needed else {}
        scale = self.scale(outcome)
        return replace(
            outcome,
            values=outcome.values | {"score": outcome["score"] * scale},
            figures=outcome.figures | rate,
            note="; ".join(filter(None, [_scaling_note(outcome, scale), outcome.note])),
        )

    def scale(self, outcome: Outcome) -> float:
        """Most headwords have no synonym, so dropping them would cost rivals and no questions."""
        known, covered = outcome.figures["candidate_coverage"], float(outcome.covered.mean())
        return known / covered if covered > known else 1.0


class Definitions(RankedAnswer):
    """Given a definition as a text, where does its headword rank?"""

    metrics = {"mrr": MeanScore(), "mrr_covered": MeanScore(covered_only=True)}
    kind = "definitions"
    version = 2
    item_noun = "definitions"
    shown_beside = ("mrr_covered", "candidate_coverage")

    @classmethod
    def questions(cls, entries: Sequence[Entry], groups: dict[str, str]) -> list[Question]:
        defined, bands = defaultdict(set), _bands(entries)
        for one in entries:
            defined[one.definition].add(one.word)
        distinct = {(one.word, one.definition): one for one in entries if one.definition}
        return [
            Question(
                (word, text),
                {"part of speech": entry.part_of_speech, "frequency": bands[word]},
                [word, *sorted(defined[text] - {word})],
            )
            for (word, text), entry in distinct.items()
        ]

    @property
    def texts(self) -> list[str]:
        return [text for _, text in self.words]

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        likeness = text_likeness(encoder, self.texts, self.candidates)
        return self.ranked(likeness, np.arange(self.items), scoring)


class Categories(DictionaryEvaluation):
    """How many of a word's nearest categorised words have one of its categories?"""

    metrics = {
        "precision_at_10": MeanScore(),
        "precision_at_10_covered": MeanScore(covered_only=True),
    }
    kind = "categories"
    item_noun = "categorised words"
    shown_beside = ("precision_at_10_covered", "candidate_coverage")
    # With fewer, a word's ten nearest would be all the others, by any model.
    least_candidates = NEIGHBOURS + 2

    # The candidates in each category, and the categories of each question.
    members: list[list[int]] = Field(default=[], exclude=True)
    categories: list[list[int]] = Field(default=[], exclude=True)

    @classmethod
    def candidates_of(cls, entries: Sequence[Entry]) -> set[str]:
        return {one.word for one in entries if one.categories}

    @classmethod
    def questions(cls, entries: Sequence[Entry], groups: dict[str, str]) -> list[Question]:
        bands = _bands(entries)
        categorised = {one.word: one for one in sorted(entries, reverse=True) if one.categories}
        return [
            Question((word,), {"part of speech": one.part_of_speech, "frequency": bands[word]}, ())
            for word, one in categorised.items()
        ]

    @classmethod
    def further_fields(cls, entries: Sequence[Entry], asked: list[Question]) -> Record:
        number = {word: at for at, word in enumerate(sorted(cls.candidates_of(entries)))}
        named, of_word = defaultdict(set), defaultdict(list)
        for one in entries:
            for category in one.categories:
                named[category].add(number[one.word])
        members = sorted(map(sorted, named.values()))
        for place, words in enumerate(members):
            for word in words:
                of_word[word].append(place)
        return {"members": members, "categories": [of_word[number[one.words[0]]] for one in asked]}

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        likeness, queries = word_likeness(encoder, self.candidates), self.headwords
        members = [np.array(likeness.columns(words), np.intp) for words in self.members]
        others = int(likeness.known.sum()) - 1
        covered = likeness.known[queries] & (others > 0)
        # A model that knows 65% of the words is judged by 6 neighbours and half of the next.
        reach = NEIGHBOURS * others / (len(self.candidates) - 1)
        weights = np.minimum(reach - np.arange(np.ceil(reach)), 1) / (reach or 1)
        scores, nearest = np.zeros(self.items), np.full(self.items, -1)
        for item, row in self.answered(likeness, queries, covered, scoring):
            same = np.zeros(len(row), bool)
            for category in self.categories[item]:
                same[members[category]] = True
            row[same] -= TIE
            row[likeness.columns([queries[item]])] = -np.inf
            top = np.argpartition(-row, len(weights) - 1)[: len(weights)]
            top = top[np.argsort(-row[top])]
            scores[item], nearest[item] = weights @ same[top], next(iter(top[~same[top]]), -1)
        return self.outcome_of(likeness, covered, np.minimum(scores, 1), nearest)


def _scaling_note(outcome: Outcome, scale: float) -> str:
    if scale > 0.999:  # It would read as scaled by 1.000.
        return ""
    return (
        f"scaled by {scale:.3f}: the model covers {outcome.covered.mean():.1%} of the questions, "
        f"but only {outcome.figures['candidate_coverage']:.1%} of the candidates"
    )


def _related(entries: Sequence[Entry], relation: str) -> dict[str, set[str]]:
    """Both ways, though a dictionary may list only one."""
    related = defaultdict(set)
    for entry in entries:
        for other in set(getattr(entry, relation)) - {entry.word}:
            related[entry.word].add(other)
            related[other].add(entry.word)
    return dict(related)


def _bands(entries: Sequence[Entry]) -> dict[str, str]:
    """Homographs share a vector, so a word has the band of the most frequent of them."""
    graded = sorted((one for one in entries if one.band), key=lambda one: -BANDS.index(one.band))
    return defaultdict(str, {one.word: one.band for one in graded})
