"""Filling the templates of `resources/page`, with their styles and scripts inlined."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hybridcoref.core.files import RESOURCES
from hybridcoref.export.escaping import printable

_FOLDER = RESOURCES / "page"


def render_page(name: str, **values: object) -> str:
    """The template NAME.html, with NAME*.css and NAME*.js after those that all pages share."""
    style, script = _inlined(name, "css"), _inlined(name, "js")
    return render_template(name, style=style, script=script, **values)


def render_template(name: str, **values: object) -> str:
    return printable(_environment().get_template(f"{name}.html").render(values)) + "\n"


def counted(count: int, noun: str) -> str:
    """`1 mention`, `1,200 mentions`."""
    plural = "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def _inlined(name: str, suffix: str) -> str:
    files = [_FOLDER / f"page.{suffix}", *sorted(_FOLDER.glob(f"{name}*.{suffix}"))]
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def _digest(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "digest": _digest}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment
