"""The part of a score's uncertainty that comes from training with other seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Variance:
    """An estimated variance and its degrees of freedom: 0 where nothing is known."""

    value: float = 0.0
    dof: float = 0.0


def pooled_variance(groups: Iterable[Sequence[float]]) -> Variance:
    """One run's variance across seeds, from every setting that has several."""
    repeated = [group for group in groups if len(group) > 1]
    dof = sum(len(group) - 1 for group in repeated)
    squares = sum(float(np.var(group)) * len(group) for group in repeated)
    return Variance(squares / dof, dof) if dof else Variance()


def variance_of_mean(scores: Sequence[float], pooled: Variance) -> float:
    """Two or three seeds often agree by luck, so no setting counts as steadier than the pool."""
    return max(pooled_variance([scores]).value, pooled.value) / len(scores)


def add_seeds(items: Variance, seeds: Variance) -> Variance:
    """The sum of the two, with Satterthwaite's degrees of freedom."""
    if not seeds.value:
        return items
    # The plain formula trusts a spread that came out small by luck, and then grants the items'
    # many degrees of freedom. It is given the spread's upper quartile instead.
    cautious = seeds.value * seeds.dof / special.chdtri(seeds.dof, 0.75)
    dof = (items.value + cautious) ** 2 / (items.value**2 / items.dof + cautious**2 / seeds.dof)
    return Variance(items.value + seeds.value, float(dof))
