"""One spelling for each word, so that *Thür*, *Tuer* and *Tür* look alike to every model."""

import re
import unicodedata
from functools import lru_cache

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
HIDDEN = "\u2060"  # stands in for a character that is to go, where offsets must stay
# For character classes. Typists put = for Fraktur's double hyphen.
DASHES = r"\-¬‐‑⸗"
HYPHENS = DASHES + "="
# In *Haus- und Hofmeister* the hyphen parts no word.
CONJUNCTION = r"(?:(?:und|oder|[sſ]owie|beziehungsweise)\b|(?:u|od|bzw)\.)"
NO_CONJUNCTION = f"(?!{CONJUNCTION})"
LINE_END = r"[ \t]*[\r\n\f\x85\u2028]\s*+"
# What makes a word stand for both sexes: *Kolleg\*innen*, *Ärzt/-in*, *Schüler(innen)*, *jede:r*.
_GENDERED = r"(?:innen|in|e[mnr]?|[mnr])"
GENDER_ENDING = re.compile(
    rf"(?<=[^\W\d_][a-zäöüß]{{2}})"
    rf"(?:(?:[*:_·]|/-?)(?:[iI]nnen[^\W\d_]*|In|{_GENDERED})\b|\(-?{_GENDERED}\))"
)
_GENDER_SIGNS = str.maketrans("I", "i", "*:_·/-()")
_INNER_CAPITAL = re.compile(r"(?<=[a-zäöüß]{3})In(?=(?:nen)?$)")

# Letterspacing leaves Fraktur's ligatures whole.
_SPACED = "[ \xa0\u2009\u202f]"
_LONE_LETTER = re.compile(rf"{_SPACED}\w\b")
_LETTERSPACED = re.compile(
    rf"(?<![\w'’.\u0308-])(?=\w\w?\w?\u0308?{_SPACED})"
    rf"(?:(?:[^\W\d_]\u0308?|St|Sch)(?:{_SPACED}(?:[sſ]?ch|ck|tz|[sſ]t|[a-zäöüßſ]\u0308?)\b){{2,}}"
    rf"|[A-ZÄÖÜ]\u0308?(?:{_SPACED}[A-ZÄÖÜß]\u0308?\b){{2,}}|[eE] [rs]|[dD] u|[jJ] a)(?!\w)"
)
_LOOSE_DOTS = re.compile("([aouAOU])(?:¨| \u0308)|¨([aouAOU])")

_LETTERS = str.maketrans({"ſ": "s", "ꝛ": "r", "\u0364": "\u0308", **dict.fromkeys(INVISIBLE)})
_SIGNS = str.maketrans({"…": "...", "—": "–", "―": "–"})
_CAPITAL_UMLAUTS = {"Ae": "Ä", "Oe": "Ö", "Ue": "Ü"}
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_LINE_END_HYPHEN = re.compile(
    rf"(?<=\S)[{HYPHENS}]{LINE_END}{NO_CONJUNCTION}(?=[a-zäöüßſ])|\xad\s+"
    rf"|(?<=\S[{HYPHENS}]){LINE_END}{NO_CONJUNCTION}"
)

# Each pattern names the native stems that lost a letter in 1901 or 1996. A general rule would
# also change loan words (Theater), compounds (Gasthaus) and names (Bertha, Grethel).
_REFORMS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (
            r"(t)h(?=u(?:n|t|e|st|s)?$|unlich|[aä]t|an$|ür|ier|eil|eu[er]r|euer|al(?:e[rsn]?n?)?$"
            r"|äler|or(?:e[sn]?|heit|en)?$|orw|ör|rän|[uü]m|urm|ürm|aue?$|at)",
            r"\1",
        ),
        (
            r"(m[uü]t|n[oö]t|r[oö]t|r[aä]t|riet|wert|wirt|w[uü]t|blüt|flut|glut|miet|rut|^[ae]t(?=he?m)"
            r"|heimat|^kot)h(?![aoä]u|o[flr]|an[dg]|alt|ält|aft|err|eit|in$|eer|und|ut|ütt|öh|a$|y|ilf|ee)",
            r"\1",
        ),
        (r"(wirt|rät|pat)h(?=in|en?$)", r"\1"),
        (r"(t[oö]|bro|geschei)dt", r"\1t"),
        (r"^(bro)d(?=$|e)", r"\1t"),
        (r"(^se|^be|^dabe|^vorbe|^herbe|^zwe|^dre|fre|erle|^me(?=n))y", r"\1i"),
        (r"(g)ie(?=b(?:s?t|s)?$)", r"\1i"),
        (r"([gfh])ie(?=ng)", r"\1i"),
        (r"(?<=\w{3})(?<![wh])(?<!sch)i(?=r(?:en|te?[nrms]?)$)", r"ie"),
        (r"^(die|inde|de|we)ß$", r"\1s"),
        (r"(ni)ß$", r"\1s"),
        (
            r"(^da|(?<!de)m[uü](?!ße|ßig)|[lf]ä(?=ßt|ßch|ßl)|(?:[flhn]|(?<!s)p)a|w[uü]|wi|schl[oö]|flu"
            r"|schlu|schu|k[uü]|n[uü]|[rbm]i|^i|^e|gi|(?<!g)ro|go|flo|dru|dro|hä|nä)ß",
            r"\1ss",
        ),
    )
]

_UMLAUT = re.compile("[äöü\u0308\u0364]")
# Hardly a paragraph lacks all of these, and a text with umlauts has none of them.
_TELLTALE = re.compile(
    r"fuer|ueber|rueck|koenig|koenn|moecht|moeg|muess|wuerd|haett|waer|maedchen|schoen|hoer"
    r"|spaet|naechs|frueh|muede|tuer|glueck|gruess|boes|maenn|soehn|toecht|brued|erzaehl|waehr"
    r"|fuehl|fuehr|laech|haend|fraeul|faell|laess|aeus|groess",
    re.IGNORECASE,
)
_TELLTALES_FOR_EACH_UMLAUT = 2
_DIGRAPH = re.compile(
    # The vowels of these words and names are sounded apart, or they are spelt so.
    r"(?P<kept>\b(?:micha|rapha|rafa|isra|isma|natha?na|samu|manu|[ei]m?manu|migu|du(?=ell))el"
    r"|\b(?:zoe|joe|chloe|aloe|oboen?|noel|joel|sue|statuen?|revue|avenue)\b"
    r"|(?:\b|an|auf|wohl|gut|weh|nichts)th?ue(?=(?:st|n|t|nd\w*|rei)?\b)"
    r"|\b(?:goeth|soeben|aero|maestr|soest|itzehoe)|poe(?=s|t(?!t))|zue(?=r[^ni]|[im][^l]|il|nde\b)"
    r"|(?:\w\w[tsdx]|\bman)uell(?=(?:e[mnrs]?)?\b|st)|(?:in|kon)(?:fl|gr)uen|menuett|silhouett"
    r"|(?:lon|tri)gue)"
    r"|[ao]e|(?<![aeq])ue|ue(?=b(?:er|t))",
    re.IGNORECASE,
)
# After a long vowel. *Aussehen*, *diesseits* and *Preisschild* have two letters s.
_SHARP_S = re.compile(
    r"(?:(?:[hwbrlmg]|schl)ei|(?<!d)ie|(?:\b|dr)au(?=sse[nr](?!h[ae](?:n|ns)?\b))|strau|preu|a\u0308u"
    r"|gr[ou]\u0308?|[fsb]u\u0308|fu|(?:st|bl)o\u0308?|flo\u0308|spa|stra|sa\u0308?(?=ss(?:en?|t)?\b)"
    r"|(?:\b|verg|fr)a(?=ss(?:en)?\b)|ma(?=ss(?:\b|reg|stab|lich|los|ung))|(?<=er)ma|ma\u0308)"
    r"ss(?!ch(?!en\b)|t[aou]|p|ist|oz|ag)",
    re.IGNORECASE,
)


@lru_cache(maxsize=200_000)
def normalise_word(word: str) -> str:
    """Today's spelling of a token, in NFC, without long s, soft hyphens or a line break."""
    plain = legible(word).translate(_SIGNS).replace(" ", "")
    # *Lehrer:innen* and *LehrerInnen* decline as *Lehrerinnen* does.
    plain = GENDER_ENDING.sub(lambda ending: ending[0].translate(_GENDER_SIGNS), plain)
    plain = _INNER_CAPITAL.sub("in", plain)
    # Old founts had no capital umlauts: *Ueber*, *Aerger*.
    plain = _CAPITAL_UMLAUTS.get(plain[:2], plain[:2]) + plain[2:]
    for pattern, replacement in _REFORMS:
        plain = pattern.sub(replacement, plain)
    return plain or word


def on_one_line(word: str) -> str:
    """A token as it is spelt, less the hyphen and line end that may part it."""
    return " ".join(_LINE_END_HYPHEN.sub("", word).split())


def legible(words: str) -> str:
    """The author's spelling in letters that one can type and search for, on one line."""
    plain = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), words)
    plain = without_letterspacing(with_dots_attached(plain))
    return unicodedata.normalize("NFC", on_one_line(plain).translate(_LETTERS))


def without_letterspacing(text: str) -> str:
    """*K ä t h e* as one word, at the same length."""
    if not _LONE_LETTER.search(text):
        return text
    return _LETTERSPACED.sub(lambda word: re.sub(_SPACED, HIDDEN, word[0]), text)


def with_dots_attached(text: str) -> str:
    """*Mu¨ller* and *M¨uller*, as they are copied from a PDF, with an umlaut at the same length."""
    if "¨" not in text and " \u0308" not in text:
        return text
    return _LOOSE_DOTS.sub(
        lambda match: f"{match[1] or match[2]}\u0308".ljust(len(match[0]), HIDDEN), text
    )


def is_in_capitals(words: str) -> bool:
    """ß has no capital in print: GROßMUTTER."""
    return len(words) > 1 and words.replace("ß", "").isupper()


def with_umlauts(text: str) -> str:
    """At the same length, so with combining dots. A text that has umlauts stays as it is."""
    umlauts = len(_UMLAUT.findall(text))
    # Looking for the telltale words is slow, and most texts are spared it.
    if umlauts > sum(map(text.count, ("ae", "oe", "ue"))):
        return text
    if len(_TELLTALE.findall(text)) <= _TELLTALES_FOR_EACH_UMLAUT * umlauts:
        return text
    return respelt(text)


def respelt(text: str) -> str:
    """As `with_umlauts`, for words that are too few to tell how their text is spelt."""
    text = _DIGRAPH.sub(lambda match: match["kept"] or f"{match[0][0]}\u0308", text)
    if "ß" in text:
        return text
    return _SHARP_S.sub(lambda match: match[0][:-2] + HIDDEN + "ß", text)
