"""The texts that a model must not be fitted on, because they are in a test set."""

from collections.abc import Sequence

from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation
from kovec.evaluations.loading import load_set
from kovec.progress import notice

# A model is chosen on some of these, and may be scored on the others long after its study.
_ALWAYS = ("korsts", "korsts-dev", "klue-sts", "korquad", "korquad-dev")


def held_out_texts(sets: Sequence[Evaluation]) -> list[str]:
    """Those of a study's sets, and of the named sets of sentences and passages."""
    texts = {text for evaluation in sets for text in evaluation.texts}
    for name in _ALWAYS:
        try:
            texts.update(load_set(name).texts)
        except KovecError as error:
            notice(f"The texts of {name} cannot be held out, so do not score on it later: {error}")
    return sorted(texts)
