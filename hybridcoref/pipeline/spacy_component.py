"""The component `hybridcoref` for spaCy, which imports this module through its entry point.

It does so for every pipeline of every language. So the rest of the package is imported on use.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

from hybridcoref.core.choices import AUTO
from hybridcoref.core.document import Document, ranges_between
from hybridcoref.core.resolution import Resolution

_RESOLVED_TEXT = "resolved_text"


class CorefComponent:
    """Puts each entity of several mentions into `doc.spans`, as spaCy's own coreference does.

    All that it leaves in a document can be serialised, so `DocBin` and `n_process` work.
    """

    def __init__(self, prefix: str, cast: Any, options: dict[str, Any]) -> None:
        from hybridcoref.pipeline.api import Pipeline

        self.pipeline, self._prefix, self._cast = Pipeline(**options), prefix, cast

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        docs, ahead = tee(docs)
        documents = (_document_of(doc, f"text-{n}") for n, doc in enumerate(ahead, start=1))
        results = self.pipeline.resolve_many(documents, cast=self._cast, batch_size=batch_size)
        for result, doc in zip(results, docs, strict=True):
            self._annotate(doc, result)
            yield doc

    def _annotate(self, doc: Doc, result: Resolution) -> None:
        from hybridcoref.characters.roster import labels_of, roster_of
        from hybridcoref.io import render

        for key in [key for key in doc.spans if key.rpartition("_")[0] == self._prefix]:
            del doc.spans[key]  # of an earlier pass
        names = labels_of(result, roster_of(result))
        chains = (entity for entity in result.entities if len(entity.mentions) > 1)
        for number, entity in enumerate(chains, start=1):
            key, name = f"{self._prefix}_{number}", names[entity.id]
            spans = [doc.char_span(each.start, each.end, label=name) for each in entity.mentions]
            doc.spans[key] = SpanGroup(doc, name=key, attrs={"name": name}, spans=spans)
        resolved = render(result, "resolved")
        # The format ends a file with a line end.
        is_ended = doc.text.endswith(("\n", "\r"))
        doc._.set(_RESOLVED_TEXT, resolved if is_ended else resolved.removesuffix("\n"))


def _document_of(doc: Doc, name: str) -> Document:
    """With spaCy's tokens and any sentences. Its German parse is not in Universal Dependencies."""
    from hybridcoref.formats.plain import read_plain
    from hybridcoref.text.paragraphs import blank_out
    from hybridcoref.text.tokens import segment_by_rule, tokens_at

    plain = read_plain(doc.text, name, name)
    work = blank_out(plain.text, plain.skipped)
    spans = ((token.idx, token.idx + len(token)) for token in doc)
    visible = tokens_at(
        plain.text, [(start, end) for start, end in spans if work[start:end].strip()]
    )
    if not (tokens := [token for token in visible if token.norm]):
        return plain
    by_rule = segment_by_rule(plain)
    paragraphs = [by_rule.tokens[each.start].start for each in by_rule.paragraphs]
    if doc.has_annotation("SENT_START"):
        sentences = [sentence.start_char for sentence in doc.sents]
    else:
        sentences = [by_rule.tokens[each.start].start for each in by_rule.sentences]
    starts = [token.start for token in tokens]

    def cut_at(offsets: list[int]) -> list[range]:
        return ranges_between(sorted(bisect_left(starts, at) for at in offsets), len(tokens))

    return replace(
        plain,
        tokens=tokens,
        sentences=cut_at([*sentences, *paragraphs]),
        paragraphs=cut_at(paragraphs),
    )


def make_component(
    nlp: Language,
    name: str,
    span_cluster_prefix: str = "coref_clusters",
    cast: str | list[Any] | None = None,
    domain: str | None = None,
    system: str | None = None,
    rules: str | None = None,
    model: str | None = None,
    encoder: str | None = None,
    merger: str | None = None,
    parser: str = "bundled",
    cache: bool = True,
    fast: bool = False,
    large: bool = False,
    precision: str = AUTO,
    device: str = AUTO,
) -> CorefComponent:
    """What `nlp.add_pipe("hybridcoref", config=...)` calls.

    The keys of `doc.spans` begin with `span_cluster_prefix`. `cast` is as for `Pipeline.resolve`,
    and the others are the arguments of `Pipeline`.
    """
    files = {"rules": rules, "model": model, "encoder": encoder, "merger": merger, "parser": parser}
    how = {"cache": cache, "fast": fast, "large": large, "precision": precision, "device": device}
    return CorefComponent(
        span_cluster_prefix, cast, {"domain": domain, "system": system, **files, **how}
    )


Language.factory(
    "hybridcoref", assigns=["doc.spans", f"doc._.{_RESOLVED_TEXT}"], func=make_component
)
if not Doc.has_extension(_RESOLVED_TEXT):
    Doc.set_extension(_RESOLVED_TEXT, default=None)
