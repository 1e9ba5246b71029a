"""Scoring word vectors on a test set."""

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from bench.corpus.settings import TokenForm
from bench.scoring.analogy import rank_answers, unit_rows
from bench.scoring.evalset import EvalSet
from bench.scoring.outcomes import METHODS, UNCOVERED, AnalogyOutcome, Outcome, SimilarityOutcome
from bench.scoring.spelling import spelling_note


def score_set(vectors: KeyedVectors, evalset: EvalSet, tokens: TokenForm | None = None) -> Outcome:
    """`tokens` is the vectors' token form. Left out, it is judged from their vocabulary."""
    rows = _look_up(vectors, evalset)
    covered = (rows != UNCOVERED).all(axis=1)
    rarest = np.where(covered, rows.max(axis=1), UNCOVERED).astype(np.int32)
    note = spelling_note(evalset.words, vectors.key_to_index, tokens)
    if evalset.layout.kind == "similarity":
        first, second = (unit_rows(vectors.vectors[side])[0] for side in rows[covered].T)
        cosines = np.full(len(rows), np.nan, np.float32)
        # A word with itself is exactly 1, or rounding would decide how such pairs rank.
        cosines[covered] = np.where(
            rows[covered, 0] == rows[covered, 1], 1, (first.astype(float) * second).sum(axis=1)
        )
        return SimilarityOutcome(rarest=rarest, note=note, cosines=cosines)
    answerable = covered & (rows[:, :3] != rows[:, 3:]).all(axis=1)
    ranking = rank_answers(vectors.vectors, rows[answerable])
    ranks = np.zeros((len(METHODS), len(rows)), np.int32)
    first_rival, best_rival = np.zeros(len(rows), np.int32), np.full(len(rows), -1)
    ranks[:, answerable], first_rival[answerable], best_rival[answerable] = ranking
    wrong = np.array([vectors.index_to_key[row] if row >= 0 else "" for row in best_rival], str)
    return AnalogyOutcome(
        rarest=rarest, note=note, ranks=ranks, first_rival=first_rival, wrong_answers=wrong
    )


def _look_up(vectors: KeyedVectors, evalset: EvalSet) -> NDArray[np.int32]:
    """The row of each item's words. A vector of zeros has no direction, so it counts as unknown."""
    rows = {}
    for word in {word for item in evalset.words for word in item}:
        row = vectors.key_to_index.get(word)
        rows[word] = row if row is not None and vectors.vectors[row].any() else UNCOVERED
    return np.array([[rows[word] for word in item] for item in evalset.words], np.int32)
