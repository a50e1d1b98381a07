"""Choosing and loading a domain: a built-in rule file, or a user's that extends another."""

import logging
from collections.abc import Sequence
from pathlib import Path

from hybridcoref.core.choices import CHARACTERS, PHRASES
from hybridcoref.core.errors import HybridcorefError
from hybridcoref.core.files import RESOURCES
from hybridcoref.core.resolution import Mention, Resolution
from hybridcoref.formats.values import read_yaml
from hybridcoref.german.function_words import (
    PREPOSITIONS,
    determiner_kind,
    is_contraction,
    pronoun_of,
)
from hybridcoref.sieves.rule_file import FILE_KEYS, extend_rules
from hybridcoref.sieves.rules import RuleSet

logger = logging.getLogger(__name__)

DEFAULT_DOMAIN, DRAMA, NEWS, PCC = "novel", "drama", "news", "pcc"
BUILT_IN = {file.stem: file for file in sorted((RESOURCES / "domains").glob("*.yaml"))}
_WORD_LISTS_ONLY = "nothing"
# Where mentions include their preposition, a tenth or more begin with one, and else hardly any.
_SHARE_WITH_PREPOSITION = 0.05


def scheme_of(corpus: Sequence[Resolution], default: str = CHARACTERS) -> str:
    """The mention scheme that a corpus follows, or `default` if its labels do not tell."""
    return _scheme_by_determiners(corpus) or default


def labelled_scheme(corpus: Sequence[Resolution]) -> str | None:
    """The scheme of an input's labels. An edition that tags only names and nouns has none."""
    if any(pronoun_of(mention.norm) for labels in corpus for mention in labels.mentions):
        return _scheme_by_determiners(corpus)
    return None


def domain_of_phrases(corpus: Sequence[Resolution]) -> str:
    """Of the domains that mark phrases, the one whose mentions are like those labelled."""
    if includes_prepositions(corpus):
        return PCC
    if any(any(labels.document.speakers) for labels in corpus):
        return DRAMA
    mentions = [each for labels in corpus for each in labels.mentions]
    inside = sum(is_contraction(_word_at(each)) for each in mentions)
    outside = sum(is_contraction(_word_at(each, -1)) for each in mentions if each.first > 0)
    return NEWS if outside > inside else DRAMA


def includes_prepositions(corpus: Sequence[Resolution]) -> bool:
    """Whether the labels have *[in Berlin]* rather than *in [Berlin]*."""
    mentions = [each for labels in corpus for each in labels.mentions]
    count = sum(
        each.first < each.last and _word_at(each).lower() in PREPOSITIONS for each in mentions
    )
    return count > _SHARE_WITH_PREPOSITION * len(mentions)


def _scheme_by_determiners(corpus: Sequence[Resolution]) -> str | None:
    """*[der König]* is a phrase, and *der [König]* a character. None if neither prevails."""
    inside = outside = 0
    for labels in corpus:
        for mention in labels.mentions:
            if mention.first < mention.last and determiner_kind(_word_at(mention)):
                inside += 1
            elif mention.first > 0 and _word_at(mention).istitle():
                outside += determiner_kind(_word_at(mention, -1)) is not None
    if inside == outside:
        return None
    return PHRASES if inside > outside else CHARACTERS


def _word_at(mention: Mention, distance: int = 0) -> str:
    return mention.document.tokens[mention.first + distance].norm


def names_a_domain(domain: str | Path | None, rules: str | Path | None) -> bool:
    """Whether the user has named a domain, be it only in the rule file's `extends`."""
    return bool(domain or (rules and _extended_by(rules)))


def load_rules(
    domain: str | Path | None = None, rules: str | Path | None = None, default: str | None = None
) -> RuleSet:
    """The rules of a domain, given by name or as a file, with those of a rule file on top."""
    domain_file = BUILT_IN.get(str(domain or default or DEFAULT_DOMAIN)) or Path(domain or "")
    if not domain_file.suffix and not domain_file.is_file():
        choices = ", ".join(BUILT_IN)
        raise HybridcorefError(f"unknown domain {str(domain)!r}; choose {choices}, or a rule file")
    if rules is None:
        return _load([domain_file], BUILT_IN[DEFAULT_DOMAIN])
    if domain is not None and (base := _extended_by(rules)) not in (None, str(domain)):
        logger.warning("%s extends %s, so the domain %s is not used", rules, base, domain)
    return _load([_file_of(rules)], domain_file)


def domain_in_use(domain: str | Path | None, rules: str | Path | None) -> str | Path | None:
    """What a rule file extends wins. If that is no built-in domain, there is none."""
    if rules and (base := _extended_by(rules)):
        return base if base in BUILT_IN else None
    return domain or DEFAULT_DOMAIN


def _file_of(rules: str | Path) -> Path:
    return BUILT_IN.get(str(rules)) or Path(rules)


def _extended_by(rules: str | Path) -> str | None:
    extends = read_yaml(_file_of(rules)).mapping(FILE_KEYS).get("extends")
    return extends.text() if extends else None


def _load(chain: list[Path], in_use: Path) -> RuleSet:
    """The last file of `chain` on top of what it extends, which by default is `in_use`."""
    entries = read_yaml(chain[-1]).mapping(FILE_KEYS)
    parent = in_use
    if extends := entries.get("extends"):
        if extends.text() == _WORD_LISTS_ONLY:
            return extend_rules(_word_lists(), entries)
        parent = chain[-1].parent / extends.text()
        if extends.text() in BUILT_IN or not parent.suffix:
            parent = BUILT_IN[extends.choice(BUILT_IN, "domain")]
        if not parent.is_file():
            extends.fail(f"there is no file {parent}")
        if parent.resolve() in [file.resolve() for file in chain]:
            extends.fail("these files extend each other in a circle")
    return extend_rules(_load([*chain, parent], BUILT_IN[DEFAULT_DOMAIN]), entries)


def _word_lists() -> RuleSet:
    lists = RuleSet()
    for file in sorted((RESOURCES / "words").glob("*.yaml")):
        lists = extend_rules(lists, read_yaml(file).mapping(FILE_KEYS))
    return lists
