"""Umlauts and ß for a text that spells them *ae*, *oe*, *ue* and *ss*."""

import re

from hybridcoref.german.spelling import HIDDEN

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
