from typing import Any


class Error(Exception):
    """A command failed. The message is the program's."""

    report: dict[str, Any] | None = None
    """The command's JSON, if it still gave that."""


class UsageError(Error):
    """The options are wrong, or do not go together."""


class GraftWarning(UserWarning):
    """What the program prints as a warning."""
