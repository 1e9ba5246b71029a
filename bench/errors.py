"""The error that users see."""


class KovecError(Exception):
    """A fault that the user can mend. The command line prints its message, with no traceback."""
