// A cast file as steps from the saved result, in the order of `cast.py`: aliases, chains, single places.

const PLACE_KEYS = { chains: "chains", mentions: "mentions", speeches: "speaker", "spoken-to": "addressee" };
const ENTRY_KEYS = ["name", "label", "aliases", "gender", "character", "exact", ...Object.keys(PLACE_KEYS)];
const GENDERS = { female: /^(female|feminine|f|weiblich|w)$/i, male: /^(male|masculine|m|männlich)$/i };
const TRUTHS = { true: /^(true|yes|ja)$/i, false: /^(false|no|nein)$/i };

/** The entries of a cast. One that is not well-formed throws a `CastError`. */
function readCast(source) {
  let listed = new YamlReader(source).read();
  if (listed.items?.length === 0) throw new CastError(1, "the cast is empty");
  if (listed.keys) {
    const { format_version: version, characters } = keysOf(listed, ["format_version", "characters"]);
    if (version && !["1", "2"].includes(version.text)) throw new CastError(version.line, "this page reads format_version 1 to 2");
    if (!characters) throw new CastError(listed.line, "a cast needs the key characters");
    listed = characters;
  }
  return itemsOf(listed).map((item) => {
    const keys = item.keys ? keysOf(item, ENTRY_KEYS) : { name: item };
    const [name, label] = [keys.name, keys.label].map((value) => itemsOf(value).map(textOf).join(" "));
    const isCharacter = choiceOf(keys.character, TRUTHS) !== "false";
    if (isCharacter && !name && !label) throw new CastError(item.line, "a character needs a name, or a label");
    return {
      line: item.line,
      name: label || name,
      aliases: [name, ...itemsOf(keys.aliases).flatMap((alias) => textOf(alias).split(/[,;]/))].filter(isWord),
      gender: choiceOf(keys.gender, GENDERS),
      isCharacter,
      isExact: choiceOf(keys.exact, TRUTHS) === "true",
      places: Object.entries(PLACE_KEYS).flatMap(([key, kind]) => itemsOf(keys[key]).map((value) => placeOf(value, kind))),
    };
  });
}

function keysOf({ keys }, known) {
  for (const [key, { line }] of keys) {
    if (!known.includes(key)) throw new CastError(line, `${key} is not a key; the keys are ${known.join(", ")}`);
  }
  return Object.fromEntries(keys);
}

function itemsOf(value) {
  return value ? value.items ?? [value] : [];
}

function textOf({ line, text }) {
  if (text === undefined) throw new CastError(line, "put this text into straight double quotes");
  return text;
}

function choiceOf(value, choices) {
  const [item] = itemsOf(value);
  const choice = item && Object.keys(choices).find((each) => choices[each].test(textOf(item)));
  if (item && !choice) throw new CastError(item.line, `this must be ${Object.keys(choices).join(" or ")}`);
  return choice;
}

function placeOf(value, kind) {
  const passage = textOf(value);
  const opening = ROLES.includes(kind) && !passage.includes("[") ? [passage, "", passage, ""] : null;
  const parts = passage.match(/^([^[\]]*)\[([^[\]]*)\]([^[\]]*)$/) ?? opening;
  if (!parts) throw new CastError(value.line, `“${passage}” needs one pair of brackets, as in “sagte das [Kind] leise”`);
  const [, before, marked, after] = parts;
  return { kind, line: value.line, passage, before, marked, after };
}

/** Works out the `steps` for a cast's entries. What cannot be used is named in `problems`. */
class CastOpening {
  steps = [];
  problems = [];
  /** The entry that each saved figure goes to as a whole. */
  owners = new Map();
  /** The entry of each single reference. */
  placed = new Map();

  constructor(result, entries) {
    Object.assign(this, { result, passages: new Passages(result) });
    result.apply([]);
    this.findAliases(entries);
    this.findPlaces(entries);
    this.numberEntries(entries);
    this.giveReferences();
  }

  /** A figure goes to the entry that names most of its mentions. The page has no parse of names. */
  findAliases(entries) {
    const bare = (words) => lettersOf(words.trim().replace(/^(der|die|das|des|dem|den) /i, ""));
    const entryWith = new Map(["es", "en", "s", "n", "e", ""].flatMap((ending) =>
      entries.flatMap((entry) => entry.aliases.map((alias) => [bare(alias) + ending, entry]))));
    const entryOf = (mention) => entryWith.get(bare(this.result.wordsOf(mention)));
    const used = new Set();
    for (const figure of this.result.roster) {
      const named = figure.chain.filter(entryOf);
      const characters = named.map(entryOf).filter((entry) => entry.isCharacter);
      const [[owner] = []] = [...tally(characters)].sort((a, b) => b[1] - a[1]);
      if (owner) this.owners.set(figure, owner);
      for (const mention of named) {
        used.add(entryOf(mention));
        if (entryOf(mention) !== owner) this.placed.set(mention, entryOf(mention));
      }
    }
    for (const entry of entries.filter((each) => !used.has(each) && !each.places.length)) {
      this.problems.push(`line ${entry.line}: no mention matches ${entry.name}`);
    }
  }

  findPlaces(entries) {
    const places = entries.flatMap((entry) => entry.places.map((place) => ({ ...place, entry, spans: this.passages.find(place) })));
    this.spans = new Set(places.map(({ spans }) => `${spans}`));
    for (const place of places) {
      const { kind, line, passage, entry } = place;
      const found = ROLES.includes(kind) ? this.rolesAt(place) : place.spans.map((span) => this.mentionAt(span));
      if (found.length !== 1) {
        const cause = found.length ? `stands ${found.length} times; add words until it is unique` : "matches nothing";
        this.problems.push(`line ${line}: “${passage}” ${cause}`);
      } else if (kind === "chains" && found[0].original) this.owners.set(found[0].original, entry);
      else this.placed.set(found[0], entry);
    }
  }

  /** The one with these words, or else the only one that overlaps them, or else a new one. */
  mentionAt([first, last]) {
    const { result } = this;
    const around = result.savedMentions.filter((each) => each.first <= last && first <= each.last);
    const same = around.find((each) => each.first === first && each.last === last);
    const other = around.length === 1 && !this.spans.has(`${[around[0].first, around[0].last]}`) && around[0];
    return same || other || result.mentionAt(result.tokens.start[first], result.tokens.end[last]);
  }

  /** Of the speeches that open with the place, or else of those around it. */
  rolesAt({ kind, spans }) {
    const { starts } = this.passages;
    const around = spans.map(([first]) => [first, this.result.speechAround(first)]).filter(([, speech]) => speech);
    const opened = around.filter(([first, speech]) => starts[speech.first] === starts[first]);
    return [...new Set((opened.length ? opened : around).map(([, speech]) => speech[kind]))];
  }

  /** An entry keeps the number of its first figure, to which the others are joined. */
  numberEntries(entries) {
    let unused = this.result.view.figures.length + 1;
    for (const entry of entries) {
      const own = [...this.owners.keys()].filter((figure) => this.owners.get(figure) === entry);
      const namesake = own.find(({ name }) => name === entry.name);
      entry.number = entry.isCharacter ? (namesake ?? own[0])?.number ?? unused++ : 0;
      if (entry.number) this.steps.push(["name", entry.number, entry.name, entry.gender]);
      for (const { number } of own) if (number !== entry.number) this.steps.push(["join", number, entry.number]);
    }
  }

  giveReferences() {
    for (const reference of this.placed.keys()) reference.isChosen = true;
    for (const [reference, { number, isExact, gender }] of this.placed) {
      const moved = isExact || !number ? [reference] : this.result.withDependants([reference], gender);
      this.steps.push(...giving(reference, moved, number));
    }
  }
}

// As much YAML as a cast has: lists and mappings, in blocks or in brackets, of plain or quoted text.
// A value is `{ line, text }`, `{ line, items }` or `{ line, keys }`.

class CastError extends Error {
  constructor(line, cause) {
    super(`line ${line}: ${cause}`);
  }
}

const QUOTED = /"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*'/y;
const KEY = /(["']?)([\w-]+)\1 *:(?=\s|$)/y;
const DASH = /-(?=\s|$)/y;
const ESCAPES = { n: "\n", r: "\r", t: "\t", N: "\x85", _: "\xa0", L: "\u2028", P: "\u2029" };

class YamlReader {
  at = 0;

  constructor(source) {
    this.source = source.replace(/\r\n?/g, "\n");
    this.lineStarts = [0, ...[...this.source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  }

  read() {
    this.skip();
    this.take(/---(?=\s|$)/y);
    const value = this.block(0);
    this.skip();
    if (!this.isAtEnd) this.fail("this is indented wrongly, or is more YAML than the page reads");
    return value;
  }

  get line() {
    return bisect(this.lineStarts.length, (line) => this.lineStarts[line] <= this.at);
  }

  get column() {
    return this.at - this.lineStarts[this.line - 1];
  }

  get isAtEnd() {
    return this.at >= this.source.length;
  }

  fail(cause) {
    throw new CastError(this.line, cause);
  }

  peek(pattern) {
    pattern.lastIndex = this.at;
    return pattern.exec(this.source);
  }

  take(pattern) {
    const found = this.peek(pattern);
    if (found) this.at += found[0].length;
    return found;
  }

  /** Blanks and comments. */
  skip() {
    this.take(/(?:\s|#.*)*/y);
  }

  /** The value that begins at the column `least` or right of it. A list may stand under its key. */
  block(least, isUnderKey = false) {
    const opening = this.line;
    this.skip();
    const { line, column } = this;
    const isList = this.peek(DASH);
    if (this.isAtEnd || column < least - (isList && isUnderKey ? 1 : 0)) return { line: opening, items: [] };
    const goesOn = (pattern) => {
      this.skip();
      return this.column === column && this.take(pattern);
    };
    if (isList) {
      const items = [];
      while (goesOn(DASH)) items.push(this.block(column + 1));
      return { line, items };
    }
    if (!this.peek(KEY)) return this.inline(/(?:(?! #|:\s).)+/y);
    const keys = new Map();
    for (let key = goesOn(KEY); key; key = goesOn(KEY)) this.add(keys, key[2], () => this.block(column + 1, true));
    return { line, keys };
  }

  add(keys, key, readValue) {
    if (keys.has(key)) this.fail(`${key} is given twice`);
    keys.set(key, readValue());
  }

  /** What is in brackets or quotation marks, or else matches `plain`. */
  inline(plain = /(?:(?!\s#|:\s)[^,[\]{}])+/y) {
    this.skip();
    const { line } = this;
    if (this.take(/\[/y)) {
      const items = [];
      this.until(/\]/y, () => items.push(this.inline()));
      return { line, items };
    }
    if (this.take(/\{/y)) {
      const keys = new Map();
      this.until(/\}/y, () => this.add(keys, (this.take(KEY) ?? this.fail("a key is missing"))[2], () => this.inline()));
      return { line, keys };
    }
    if (this.peek(/["']/y)) return { line, text: unquoted((this.take(QUOTED) ?? this.fail("a quotation mark is not closed"))[0]) };
    if (this.peek(/[|>&*!]/y)) this.fail("this is more YAML than the page reads; put the text into double quotes");
    const text = onOneLine((this.take(plain) ?? this.fail("a value is missing"))[0]).trim();
    return ["null", "~"].includes(text) ? { line, items: [] } : { line, text };
  }

  until(closing, readItem) {
    for (this.skip(); !this.take(closing); this.skip()) {
      readItem();
      this.skip();
      if (!this.take(/,/y) && !this.peek(closing)) this.fail("a comma or a closing bracket is missing; put a passage into double quotes");
    }
  }
}

function unquoted(written) {
  const text = written.slice(1, -1);
  if (written[0] === "'") return text.replace(/\s*\n\s*/g, " ").replaceAll("''", "'");
  const unescaped = (_, code) => (code[1] ? String.fromCodePoint(parseInt(code.slice(1), 16)) : ESCAPES[code] ?? code);
  return text.replace(/\\\n\s*/g, "").replace(/\s*\n\s*/g, " ").replace(/\\(x\w\w|u\w{4}|U\w{8}|.)/g, unescaped);
}
