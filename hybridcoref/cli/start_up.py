"""What the command does to start quickly. A library must not, since the process is not its own."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _NoTransformersForStanza:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        stanza = sys.modules.get("stanza")
        is_importing_stanza = stanza is not None and not hasattr(stanza, "Pipeline")
        if name == "transformers" and is_importing_stanza:
            raise ModuleNotFoundError(name)


@contextmanager
def quick_import_of_stanza() -> Iterator[None]:
    """On import, Stanza tries to import transformers and makes no use of it. That takes a second.

    Any later import of transformers, by Stanza too, works as usual.
    """
    finder = _NoTransformersForStanza()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
