"""Text that cannot send commands to a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
