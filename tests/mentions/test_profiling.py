import pytest

from hybridcoref.core.resolution import Mention
from hybridcoref.pipeline.domain import load_rules
from tests.helpers import labelled


@pytest.fixture
def profile(parser):
    def profile(marked, domain="novel"):
        labels = labelled(marked)
        document = parser.parse(labels.document)
        (mention,) = (Mention(document, each.first, each.last) for each in labels.mentions)
        return load_rules(domain).profiles(document, [mention])[0]

    return profile


def test_the_core_is_the_noun_with_its_titles_and_names(profile):
    found = profile("Da kam [der alte Graf von Lindner]1 .", "drama")
    assert (found.kind, found.core, found.names) == ("name", range(4, 7), ("lindner",))


def test_an_owner_does_not_name_the_owned(profile):
    found = profile("Da kam [Karls Mutter]1 .", "drama")
    assert (found.kind, found.names, found.agreement) == ("noun", (), {"feminine"})


@pytest.mark.parametrize(
    ("marked", "person"),
    [
        ("„ Was will [Er]1 hier ? “", 2),
        ("„ Was wollen [Sie]1 hier ? “", 2),
        ("„ Was will [er]1 hier ? “", 3),
        ("„ [Er]1 will nichts ! “", 3),
        ("Da sprach Gott , und [Er]1 sah die Erde .", 3),
    ],
)
def test_a_capital_within_speech_marks_polite_address(profile, marked, person):
    assert profile(marked).person == person


@pytest.mark.parametrize(
    ("marked", "agreement"),
    [
        ("Da trat die [Rosenow]1 ans Fenster .", {"feminine"}),
        ("Da trat [Rosenow]1 ans Fenster .", {"masculine", "feminine"}),
    ],
)
def test_an_article_makes_a_surname_a_womans(profile, marked, agreement):
    assert profile(marked).agreement == agreement
