"""However a text was typed and saved, the result is the same."""

import gzip
import json
import re
import textwrap
import unicodedata

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hybridcoref import Pipeline, render
from tests.helpers import TALE, spans

STORY = (
    f"Die Müllerin\n\n{TALE}\n\n"
    "Am 3. Mai kam Hr. v. B. aus Alt-Berlin – ein süß-saurer Mensch. „Grüß Gott!“ rief er. "
    "„Wie geht's? Sie sagte ‚Komm doch!‘ zu mir.“ Das Haus- und Hofgesinde schwieg dazu."
)
STYLES = ["„“‚‘", "»«›‹", "«»‹›", "“”‘’", "\"\"''", "„”‚’", "»«><", "><><", ("« ", " »", "‹", "›")]


@st.composite
def forms(draw):
    """The story, as it might have been typed, and its bytes as they might have been saved."""
    text = STORY.translate(dict(zip(map(ord, "„“‚‘"), draw(st.sampled_from(STYLES)), strict=True)))
    if draw(st.booleans()):
        text = re.sub(r"s(?=[a-zäöü])", "ſ", text)
    if width := draw(st.just(0) | st.integers(30, 100)):
        hyphen = draw(st.sampled_from(["", "-", "¬", "\xad"]))
        text = "\n\n".join(wrapped(paragraph, width, hyphen) for paragraph in text.split("\n\n"))
    if draw(st.booleans()):
        text = re.sub(r"(?<=[aeiouäöü])(?=[a-z]{3})", "\xad", text)
    text = unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), text)
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r", " \n"])))
    encodings = ["utf-8", "utf-8-sig", "utf-16"]
    if text.encode("cp1252", "ignore").decode("cp1252") == text:
        encodings.append("cp1252")
    pack = draw(st.sampled_from([bytes, gzip.compress]))
    return text, pack(text.encode(draw(st.sampled_from(encodings))))


def wrapped(paragraph, width, hyphen):
    text = textwrap.fill(paragraph, width)
    return re.sub(r"(?<!-)\n(\w{2})(?=[a-z]{4})", rf" \1{hyphen}\n", text) if hyphen else text


@pytest.fixture(scope="module")
def resolve(tmp_path_factory):
    pipeline = Pipeline("fairy-tale", system="sieves")
    file = tmp_path_factory.mktemp("forms") / "story.txt"

    def resolve(data):
        file.write_bytes(data)
        return pipeline.resolve_file(file)[0]

    return resolve


@pytest.fixture(scope="module")
def clean(resolve):
    result = resolve(STORY.encode())
    assert max(len(entity.mentions) for entity in result.entities) > 5
    assert any(quote.speaker for quote in result.quotes)
    return findings(result)


def findings(result):
    document = result.document
    return {
        "words": [token.norm for token in document.tokens],
        "layout": (document.sentences, document.paragraphs),
        "headings": [heading.label for heading in document.headings],
        "chains": spans(result),
        "names": [entity.name for entity in result.entities],
        "quotes": result.quotes,
    }


@settings(max_examples=40, phases=[Phase.generate])
@given(forms())
def test_all_forms_give_the_same_chains_with_offsets_into_their_own_text(resolve, clean, form):
    text, data = form
    result = resolve(data)
    assert findings(result) == clean
    covered = "".join(text[token.start : token.end] for token in result.document.tokens)
    assert "".join(covered.split()) == "".join(text.split())
    saved = json.loads(render(result, "json"))
    assert saved["text"] == text
    for entity in saved["entities"]:
        assert all(each["text"] == text[each["start"] : each["end"]] for each in entity["mentions"])


HABITS = {
    "emphasis": lambda text: re.sub(r"Konrad|\bihm\b", r"=\g<0>=", text).replace(
        "Jäger", "~Jäger~"
    ),
    "letterspacing": lambda text: text.replace("Jäger", "J ä g e r"),
    "hyphen": lambda text: text.replace("Müllerin,", "Mül=\nlerin,").replace("-", "="),
    "footnotes": lambda text: text.replace("Sohn.", "Sohn[1].") + "\n\n[1] Er war ihr Erbe.",
    "picture": lambda text: text.replace("seine Axt", "\n\n[Illustration: Der Jäger]\n\nseine Axt"),
    "markdown": lambda text: f"---\nauthor: Anna Berg\n---\n\n# {text}".replace(
        "Wald", "[Wald](w)"
    ),
    "round r": lambda text: text.replace("er", "eꝛ"),
    "loose dots": lambda text: unicodedata.normalize("NFD", text).replace("\u0308", "¨"),
    "ae oe ue": lambda text: text.translate({228: "ae", 246: "oe", 252: "ue", 223: "ss"}),
}


@pytest.mark.parametrize("habit", HABITS)
def test_an_editions_habits_change_nothing(resolve, clean, habit):
    found = findings(resolve(HABITS[habit](STORY).encode()))
    if habit == "ae oe ue":  # a name is shown as the text spells it
        found["names"] = [name.replace("ae", "ä").replace("ue", "ü") for name in found["names"]]
    assert found == clean


@pytest.mark.parametrize("habit", ["letterspacing", "round r", "loose dots"])
@pytest.mark.parametrize("format", ["characters", "cast"])
def test_tables_and_casts_have_names_that_one_can_type(resolve, habit, format):
    typed, clean = (resolve(text.encode()) for text in (HABITS[habit](STORY), STORY))
    assert render(typed, format) == render(clean, format)
