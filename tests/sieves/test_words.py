import pytest

from hybridcoref import Pipeline

TEXT = (
    "Die Kanne kann sprechen. Kann das sein? Die Kannen sahen das Sieb und sieben Tassen. "
    "Alte Bäume stehen dort, wo die Alte wohnt."
)


def found(write, words, **options):
    pipeline = Pipeline(rules=write("mine.yaml", f"words: {words}"), **options)
    return [mention.text for mention in pipeline.resolve(TEXT).mentions]


@pytest.mark.parametrize("system", ["sieves", "hybrid"])
@pytest.mark.parametrize("typed", ["Kanne", "kanne"])
def test_a_noun_under_words_is_no_verb(write, typed, system):
    mentions = found(write, f"{{{typed}: {{mention: true}}}}", system=system)
    assert [each for each in mentions if each.lower().startswith("kann")] == ["Kanne", "Kannen"]


def test_nor_a_number_or_an_adjective(write):
    words = "{Sieb: {mention: true}, Alte: {mention: true}}"
    assert found(write, words, system="sieves") == ["Sieb", "Alte"]


def test_another_part_of_speech_may_be_listed_as_it_is_written(write):
    assert "sieben" in found(write, "{sieben: {mention: true}}", system="sieves")
