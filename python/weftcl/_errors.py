"""The library's errors. Each message gives the problem, and then advice on a line of its own."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Error(Exception):
    """The base of all that the library raises."""


class InvalidArgument(Error, ValueError):
    """The call asked for something wrong or past a limit. No driver has seen the request."""


class FileError(Error, OSError):
    """A file cannot be read or written, or does not hold what it should."""


class NoDeviceError(Error, RuntimeError):
    """There is no device, or none that matches a selector."""


class KernelError(Error, RuntimeError):
    """A thread of a CUDA-style kernel failed an `assert` or called `__trap`."""


class DriverError(Error, RuntimeError):
    """An OpenCL call or command failed with the status `code`."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


class Diagnostic(NamedTuple):
    """One message of a compiler. Lines and columns count from 1, and are 0 if it gave no place."""

    severity: str
    file: str
    line: int
    column: int
    message: str
    source_line: str


class BuildError(Error):
    """A program did not build."""

    def __init__(self, message: str, diagnostics: Iterable[Any] = (), log: str = "") -> None:
        super().__init__(message)
        self.diagnostics = [Diagnostic(*fields) for fields in diagnostics]
        self.log = log
