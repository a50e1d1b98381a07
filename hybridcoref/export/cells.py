"""Text that a spreadsheet shows as it is."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def inert(cell: object) -> object:
    """A spreadsheet would run such a text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
