// The Files menu, and the two files that it saves.

/** The JSON has all documents of the page, and a cast is for one. */
function fileCommands(reader, all) {
  const { name } = reader.result.saved;
  const save = (file, text, savedReaders) => {
    download(file, text);
    for (const { corrections } of savedReaders) corrections.isAtRisk = false;
    reader.say(`Saved ${file}.`);
  };
  const jsonOf = ({ result, corrections }) => jsonText(result, corrections.inForce.filter(({ steps }) => steps.length).length);
  return {
    "save-cast": () => save(`${name}.cast.yaml`, castText(reader.result), [reader]),
    "save-json": () => save(`${all.length > 1 ? "documents" : name}.corrected.json`, all.map(jsonOf).join(""), all),
    "open-cast": () => reader.article.querySelector("[type=file]").click(),
  };
}

/** It replaces the corrections so far, which undo brings back. */
async function openCast(reader, input) {
  const [file] = input.files;
  if (!file) return;
  const source = decoded(new Uint8Array(await file.arrayBuffer()));
  input.value = "";  // or the same file could not be chosen again
  try {
    const { steps, problems } = new CastOpening(reader.result, readCast(source));
    reader.editor.correct(`Opened ${file.name}`, steps, { startsAnew: true });
    if (problems.length) reader.say(`Opened ${file.name}, but for these:`, problems);
  } catch (error) {
    if (!(error instanceof CastError)) throw error;
    reader.say(`${file.name} was not opened: ${error.message}.`);
  }
}

function download(name, text) {
  const link = element("a", { download: name });
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** As editors save it: UTF-8, UTF-16 with its mark, or else Windows-1252. */
function decoded(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

// The corrected result as a cast and as JSON. `convert --cast` must make the second from the first,
// so both are written from the same entries.

/**
 * By figure, and with null for no one: the saved figures that are its `chains`, and the `mentions`
 * and the quotes in each role that it has gained one by one.
 */
function entriesOf(result) {
  const entries = new Map();
  const entryOf = (figure) => {
    if (!entries.has(figure)) entries.set(figure, { chains: [], mentions: [], speaker: [], addressee: [] });
    return entries.get(figure);
  };
  const mentions = [...result.references.values()].filter((each) => !each.speech).sort(inTextOrder);
  const marked = mentions.filter((each) => each.figure && !each.original);
  // A cast would take newly marked words for the mention that they overlap, unless it has both.
  const isOverlapped = ({ original, start, end }) => original && marked.some((each) => each.start < end && start < each.end);
  for (const mention of mentions) {
    if (isMoved(mention) || isOverlapped(mention)) entryOf(mention.figure).mentions.push(mention);
  }
  for (const quote of quotesOf(result)) {
    for (const kind of quote.moved) entryOf(quote[kind])[kind].push(quote);
  }
  const saved = result.figures.filter((figure) => !figure.original.isNew);
  const isChanged = (figure) => figure.isRenamed || figure.home !== figure;
  for (const { home } of saved.filter(isChanged)) if (!home || home.chain.length) entryOf(home);
  for (const figure of saved) entries.get(figure.home)?.chains.push(figure);
  return entries;
}

/**
 * The saved quotes with their parties, and the roles that are `moved`.
 *
 * A play's speech may be saved as several quotes, parted at its stage directions, or as none.
 */
function quotesOf(result) {
  const saved = result.saved.quotes.map(({ start, end, speaker, addressee, indirect }) => {
    const [first, last] = [result.tokenAt(start), result.tokenAt(end - 1)];
    const parties = { speaker: result.figureWith.get(speaker), addressee: result.figureWith.get(addressee) };
    return { start, end, first, last, indirect, speech: result.speechAround(first), parties };
  });
  const firsts = new Set(saved.map(({ first }) => first));
  const unsaved = result.speeches
    .filter((speech) => !firsts.has(speech.first) && ROLES.some((kind) => isMoved(speech[kind])))
    .map((speech) => ({ ...speech, speech, parties: { speaker: speech.speaker.original, addressee: speech.addressee.original } }));
  return [...saved, ...unsaved].sort(inTextOrder).map(({ start, end, first, last, indirect, speech, parties }) => {
    const moved = ROLES.filter((kind) => speech && isMoved(speech[kind]));
    const [speaker, addressee] = ROLES.map((kind) => (moved.includes(kind) ? speech[kind].figure : survivor(parties[kind])));
    const isOwnAddressee = speaker === addressee && `${moved}` === "speaker";
    return { start, end, first, last, indirect, moved, speaker, addressee: isOwnAddressee ? null : addressee };
  });
}

function givenGenderOf(figure, result) {
  const saved = result.saved.entities.find(({ id }) => id === figure.original.id);
  return figure.givenGender ?? { feminine: "female", masculine: "male" }[saved?.gender];
}

function castText(result) {
  const passages = new Passages(result);
  const entries = entriesOf(result);
  // JSON's strings are YAML's too, once they have no character that YAML forbids or takes for a line end.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const string = (text) => JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
  const listed = (key, places) => (places.length ? [`    ${key}:`, ...places.map((place) => `      - ${string(place)}`)] : []);
  const place = ({ first, last }) => passages.around(first, last);
  const lines = [...result.roster, null].filter((figure) => entries.has(figure)).flatMap((figure) => {
    const { chains, mentions, speaker, addressee } = entries.get(figure);
    const gender = figure && givenGenderOf(figure, result);
    return [
      figure ? `  - label: ${string(figure.name)}` : "  - character: false",
      ...(gender ? [`    gender: ${gender}`] : []),
      "    exact: true",
      ...listed("chains", chains.map((saved) => place(anchorOf(saved, result)))),
      ...listed("mentions", mentions.map(place)),
      ...listed("speeches", speaker.map((quote) => passages.opening(quote))),
      ...listed("spoken-to", addressee.map((quote) => passages.opening(quote))),
    ];
  });
  return [
    "# Corrections from the reading page, which opens this file again. To apply them:",
    "#   hybridcoref convert RESULT.json --cast THIS.cast.yaml -o CORRECTED.json",
    "format_version: 2",
    lines.length ? "characters:" : "characters: []",
    ...lines,
    "",
  ].join("\n");
}

/** The mention that stands for a saved figure: one with its name, which a new model gets right too. */
function anchorOf(figure, result) {
  const own = result.savedMentions.filter((mention) => mention.original === figure && isWord(mention.saved.text));
  const stayed = own.filter((mention) => !isMoved(mention));
  const name = lettersOf(figure.original.name);
  const isNamed = ({ saved }) => lettersOf(saved.text) === name;
  const isInName = ({ saved }) => name.endsWith(lettersOf(saved.text)) && saved.text.length > 3;
  return stayed.find(isNamed) ?? stayed.find(isInName) ?? stayed[0] ?? own[0];
}

/** One line, as `write_json` has it. */
function jsonText(result, corrections) {
  const { saved } = result;
  if (!corrections) return `${JSON.stringify(saved)}\n`;
  const entries = entriesOf(result);
  const entityWith = new Map(saved.entities.map((entity) => [entity.id, entity]));
  const highest = saved.entities.reduce((id, entity) => Math.max(id, entity.id), 0);
  const idOf = (figure) => figure && (figure.original.id ?? highest + figure.number - result.view.figures.length);
  const entities = result.figures.filter(({ chain }) => chain.length).map((figure) => {
    const { mentions, members = [], ...entity } = entityWith.get(idOf(figure)) ?? { id: idOf(figure) };
    const gender = { female: "feminine", male: "masculine" }[figure.givenGender] ?? entity.gender;
    // A name that was made from the mentions must not pass for a given one once these have changed.
    const naming = entries.has(figure) ? { name: figure.name, named: true, gender } : { named: Boolean(entity.named) };
    const group = new Set(members.map((id) => survivor(result.figureWith.get(id))).filter((each) => each && each !== figure));
    return { ...entity, ...naming, ...(group.size && { members: [...group].map(idOf) }), mentions: figure.chain.map((mention) => mention.saved) };
  });
  const quotes = quotesOf(result).map(({ start, end, speaker, addressee, indirect }) =>
    ({ start, end, speaker: idOf(speaker), addressee: idOf(addressee), indirect }));
  const links = result.mentions.flatMap((mention) => result.linksOf(mention).map((link) => link.saved));
  const provenance = { ...saved.provenance, corrections: (saved.provenance.corrections ?? 0) + corrections };
  return `${JSON.stringify({ ...saved, provenance, entities: entities.sort((a, b) => a.id - b.id), quotes, links })}\n`;
}

/** Writes and finds the passages by which a cast names a place. See `cast_matching.py`. */
class Passages {
  constructor(result) {
    this.result = result;
    const words = result.tokens.start.map((_, token) => lettersOf(result.tokenText(token)));
    this.letters = words.join("");
    this.starts = [0];  // of each token in `letters`, and their end
    for (const word of words) this.starts.push(this.starts.at(-1) + word.length);
  }

  /** The tokens in brackets, with as many around them as it takes to be unique. */
  around(first, last) {
    const final = this.starts.length - 2;
    for (let reach = 3; ; reach = Math.ceil(1.5 * reach)) {
      const [from, to] = [Math.max(0, first - reach), Math.min(final, last + reach)];
      if (this.isUnique(from, to) || to - from === final) return this.written(from, to, first, last);
    }
  }

  /** A speech's opening words. If these are not enough, a place at the first word of its own. */
  opening({ first, last }) {
    const { result } = this;
    const words = Array.from({ length: last - first + 1 }, (_, at) => first + at).filter((token) => this.hasLetters(token));
    const own = words.find((token) => !(result.speechAround(token)?.first > first)) ?? words[0] ?? first;
    const end = own === words[0] && words.slice(Math.min(4, words.length - 1), 20).find((token) => this.isUnique(own, token));
    return end ? this.written(own, end) : this.around(own, own);
  }

  /** The first and last token of the marked words, wherever the passage stands. */
  find({ before, marked, after }) {
    const [opening, middle, closing] = [before, marked, after].map(lettersOf);
    const wanted = opening + middle + closing;
    const tokenAt = (letter) => bisect(this.starts.length, (at) => this.starts[at] <= letter) - 1;
    const isBoundary = (letter) => this.starts[tokenAt(letter)] === letter;
    const found = [];
    for (let at = this.letters.indexOf(wanted); at >= 0 && middle; at = this.letters.indexOf(wanted, at + 1)) {
      const start = at + opening.length;
      if (isBoundary(at) && isBoundary(at + wanted.length)) found.push([tokenAt(start), tokenAt(start + middle.length - 1)]);
    }
    return found.map((span) => this.withPunctuation(span, marked.replace(/\s/g, "")));
  }

  /** The brackets may hold more than words, as in "[Frau v.]". */
  withPunctuation([first, last], marked) {
    const textOf = (from, to) => this.result.slice(this.result.tokens.start[from], this.result.tokens.end[to]).replace(/\s/g, "");
    while (first > 0 && marked.includes(textOf(first - 1, last))) first -= 1;
    while (last + 2 < this.starts.length && marked.includes(textOf(first, last + 1))) last += 1;
    return [first, last];
  }

  hasLetters(token) {
    return this.starts[token] < this.starts[token + 1];
  }

  isUnique(first, last) {
    const wanted = this.letters.slice(this.starts[first], this.starts[last + 1]);
    return this.letters.indexOf(wanted) === this.starts[first] && !this.letters.includes(wanted, this.starts[first] + 1);
  }

  written(from, to, first, last) {
    const { tokens } = this.result;
    let passage = "";
    for (let token = from; token <= to; token += 1) {
      if (token > from && tokens.start[token] > tokens.end[token - 1]) passage += " ";
      const text = this.result.tokenText(token).replace(/[[\]]/g, "");
      passage += `${token === first ? "[" : ""}${text}${token === last ? "]" : ""}`;
    }
    return passage.trim();
  }
}

function lettersOf(text) {
  return text.normalize("NFKC").toLowerCase().replaceAll("ß", "ss").replace(/[^\p{L}\p{N}]/gu, "");
}

/** Some tokens, marked, with so many more on either side. */
function excerpt(result, first, last, reach) {
  const { start, end } = result.tokens;
  let [from, to] = [Math.max(0, first - reach), Math.min(end.length - 1, last + reach)];
  while (from < first && /^[.,;:!?]/.test(result.tokenText(from))) from += 1;
  while (to > last && /^[,;:]/.test(result.tokenText(to))) to -= 1;
  const words = (a, b) => onOneLine(result.slice(a, b));
  return element("span", { class: "excerpt", lang: "de" },
    words(start[from], start[first]), element("mark", {}, words(start[first], end[last])), words(end[last], end[to]));
}
