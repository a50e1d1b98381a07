"""JSON and YAML values that know their place in the file, so that an error can name it.

YAML is for the files that people write. Loading it runs no code.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any, NoReturn

import yaml

from hybridcoref.core.errors import MOST_YAML_CHARACTERS, InputError
from hybridcoref.formats.input_file import read_text
from hybridcoref.text.language import find_garbled

_SPACE = re.compile(r"\s*")
_KINDS: dict[type, str] = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    NoneType: "null",
}


@dataclass(frozen=True, slots=True)
class JsonValue:
    """`line` is where the outermost value begins, and `path` leads from there to this one."""

    content: Any
    file: str
    line: int
    path: str = ""

    def __contains__(self, key: str) -> bool:
        return self.of(dict).get(key) is not None

    def __getitem__(self, key: str) -> "JsonValue":
        if key not in self.of(dict):
            raise self.error(f'lacks the key "{key}"')
        return self.get(key)

    def get(self, key: str, default: object = None) -> "JsonValue":
        """The default stands in for a key that is missing or null."""
        content = self.content[key] if key in self else default
        return JsonValue(content, self.file, self.line, f"{self.path}.{key}")

    def items(self) -> list["JsonValue"]:
        return [self.item(number) for number in range(len(self.of(list)))]

    def item(self, number: int) -> "JsonValue":
        return JsonValue(self.content[number], self.file, self.line, f"{self.path}[{number}]")

    def of(self, *kinds: type) -> Any:
        """The content, which must be of one of these kinds."""
        if type(self.content) not in kinds:
            wanted = " or ".join(_KINDS[kind] for kind in kinds)
            raise self.error(f"must be {wanted}, and is {_KINDS[type(self.content)]}")
        return self.content

    def column(self, *kinds: type, length: int | None = None) -> list[Any]:
        """A list of plain values, with one for each of `length` tokens."""
        items: list[Any] = self.of(list)
        if length is not None and len(items) != length:
            raise self.error(f"has {len(items)} items for {length} tokens")
        for number, item in enumerate(items):
            if type(item) not in kinds:
                self.item(number).of(*kinds)
        return items

    def error(self, cause: str) -> InputError:
        return InputError(self.file, f"{self.path.lstrip('.') or 'the JSON'} {cause}", self.line)


def json_objects(content: str, file: str) -> Iterator[JsonValue]:
    """The objects of a file: one a line, indented one after another, or in a list."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (space := _SPACE.match(content, end)) and space.end() < len(content):
        line += content.count("\n", start, space.end())
        start = space.end()
        try:
            parsed, end = decoder.raw_decode(content, start)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON in column {error.colno}: {error.msg.removesuffix(' at')}"
            raise InputError(file, cause, error.lineno) from error
        except (RecursionError, ValueError) as error:
            cause = "this JSON is nested too deeply, or has an overlong number"
            raise InputError(file, cause, line) from error
        value = JsonValue(parsed, file, line)
        yield from value.items() if isinstance(parsed, list) else [value]


_LIMIT = f"the limit of {MOST_YAML_CHARACTERS:,} characters for YAML"


@dataclass(frozen=True)
class YamlValue:
    """A node of a YAML file. Scalars stay text until asked otherwise, so `No` is a word."""

    node: yaml.Node
    file: Path

    def fail(self, cause: str) -> NoReturn:
        raise InputError(self.file, cause, self.line)

    @property
    def line(self) -> int:
        return int(self.node.start_mark.line) + 1

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_scalar(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    def mapping(self, keys: Collection[str] | None = None) -> dict[str, "YamlValue"]:
        if self.node.value == "":
            return {}
        if not self.is_mapping:
            example = f", such as {{{next(iter(keys))}: ...}}" if keys else ""
            self.fail(f"expected keys with values here{example}")
        entries = {}
        for key_node, node in self.node.value:
            key = YamlValue(key_node, self.file)
            name = key.text() if keys is None else key.choice(keys, "key")
            if name in entries:
                key.fail(f"the key {name!r} is given twice")
            entries[name] = YamlValue(node, self.file)
        return entries

    def items(self) -> list["YamlValue"]:
        """The items of a list. A lone value counts as a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return [YamlValue(node, self.file) for node in self.node.value]
        return [] if self.node.value == "" else [self]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode) or not self.node.value:
            self.fail("expected a single value here")
        return str(self.node.value)

    def choice(self, allowed: Collection[str], what: str) -> str:
        """The allowed value that this is, in whatever case it was typed."""
        text, by_lower = self.text(), {name.lower(): name for name in allowed}
        if text in allowed:
            return text
        if text.lower() not in by_lower:
            nearest = get_close_matches(text.lower(), by_lower, n=1, cutoff=0.5)
            hint = f"choose one of {', '.join(allowed)}" if allowed else "there is none to choose"
            if nearest:
                hint = f"did you mean {by_lower[nearest[0]]!r}?"
            self.fail(f"unknown {what} {text!r}; {hint}")
        return by_lower[text.lower()]

    def whole_number(self) -> int:
        if not self.text().isdecimal():
            self.fail(f"expected a whole number, not {self.text()!r}")
        return int(self.text())

    def scalar(self) -> int | float | str:
        """A number if it reads as one. PyYAML would take `5e-4` for text."""
        text = self.text()
        try:
            return int(text) if text.isdecimal() else float(text)
        except ValueError:
            return text


def read_yaml(path: Path) -> YamlValue:
    return parse_yaml(read_text(path), path)


def parse_yaml(text: str, path: Path) -> YamlValue:
    """The `path` names the text in errors."""
    if len(text) > MOST_YAML_CHARACTERS:
        raise InputError(path, f"longer than {_LIMIT}")
    # A garbled name or word would match nothing, and no one would notice.
    if damage := find_garbled(text):
        raise InputError(path, damage.cause, damage.line)
    try:
        node = yaml.compose(text, Loader=yaml.BaseLoader)
        if node:
            _checked_size(YamlValue(node, path), {})
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        is_tab = "'\\t'" in str(error.problem)
        hint = (
            "; indent with spaces"
            if is_tab
            else "; check the indentation, and put any sentence into straight quotes"
        )
        raise InputError(path, f"not valid YAML: {error.problem}{hint}", line) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(path, "not valid YAML") from error
    return YamlValue(node or yaml.ScalarNode("", "", yaml.Mark("", 0, 0, 0, None, 0)), path)


def _checked_size(value: YamlValue, sizes: dict[yaml.Node, int | None]) -> int:
    """The length with all aliases written out, found without writing them out."""
    node = value.node
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value)
    if node not in sizes:
        sizes[node] = None
        children = chain.from_iterable(node.value) if value.is_mapping else node.value
        sizes[node] = 1 + sum(
            _checked_size(YamlValue(child, value.file), sizes) for child in children
        )
    size = sizes[node]
    if size is None:
        value.fail("this value refers to itself")
    if size > MOST_YAML_CHARACTERS:
        value.fail(f"its aliases (*name) make this value longer than {_LIMIT}")
    return size
