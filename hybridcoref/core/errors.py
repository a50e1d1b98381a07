"""Errors that a user can mend. The command line prints each as one line and exits with 2."""

from os import PathLike


class HybridcorefError(Exception):
    """The base of every error that is caused by input, options or model files."""


class InputError(HybridcorefError):
    """A file cannot be used.

    Args:
        file: The file's path or name.
        cause: What is wrong with it.
        line: The line where that is, from 1, if it is known.
    """

    def __init__(self, file: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(file, cause, line)
        self.file, self.cause, self.line = str(file), cause, line

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelError(HybridcorefError):
    """A parser, encoder, neural model or merger is missing or damaged."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to stand in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
