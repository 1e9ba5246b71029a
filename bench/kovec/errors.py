"""The error that users see."""

import difflib
from collections.abc import Iterable


class KovecError(Exception):
    """A fault that the user can mend. The command line prints its message, with no traceback."""


def did_you_mean(wrong: str, right: Iterable[str], cutoff: float = 0.75) -> str:
    """A hint for a slip of a letter or two, or for a name with a part too many or too few."""
    wrong, known = wrong.lower(), {name.lower(): name for name in right}
    nearest = difflib.get_close_matches(wrong, known, n=1, cutoff=cutoff) or [
        name for name in known if _extends(name, wrong) or _extends(wrong, name)
    ]
    return f"; did you mean {' or '.join(known[name] for name in nearest[:3])}?" if nearest else ""


def _extends(longer: str, shorter: str) -> bool:
    return longer.startswith((f"{shorter}-", f"{shorter}_"))
