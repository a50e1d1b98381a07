// The result that the page shows, and the corrections that change it.

const ROLES = ["speaker", "addressee"];

/**
 * One document's result, as it was saved and as corrections have changed it.
 *
 * Figures, mentions, speeches and their roles are plain objects. A mention or a role is a
 * reference: it belongs to a `figure`, or to null, and its `original` is the one that it was saved
 * with. A figure goes by its `number`, which no correction changes, and a reference by its `key`.
 */
class Result {
  references = new Map();

  /** `saved` is the result's JSON, and `view` what `DocumentView` adds to it. */
  constructor(saved, view) {
    Object.assign(this, { saved, view });
    this.codePoints = Array.from(saved.text);  // which the offsets count
    this.tokens = saved.tokens ?? { start: [], end: [] };
    this.figures = view.figures.map((original, at) => ({ number: at + 1, original }));
    this.figureWith = new Map(this.figures.map((figure) => [figure.original.id, figure]));
    this.savedMentions = saved.entities.flatMap(({ id, mentions }) =>
      mentions.map((mention) => this.addMention(mention, this.figureWith.get(id))));
    this.speeches = view.speeches.map((speech) => this.addSpeech(...speech));
    for (const link of saved.links) {
      const antecedent = this.references.get(keyOf(link.antecedent));
      if (antecedent) this.references.get(keyOf(link.mention))?.links.push({ saved: link, antecedent });
    }
    // The view counts the mentions, and then each speech's speaker and addressee.
    this.inViewOrder = [...this.savedMentions, ...this.speeches.flatMap((speech) => ROLES.map((kind) => speech[kind]))];
    this.inViewOrder.forEach((reference, at) => {
      reference.parent = this.inViewOrder[view.hangsOn[at]];
      reference.parent?.children.push(reference);
    });
    for (const [gender, places] of Object.entries(view.misfits)) {
      for (const at of places) this.savedMentions[at].cannotBe = gender;
    }
    this.apply([]);
  }

  /** From `DocumentView.script_data`. */
  static async unpack(packed) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const [saved, view] = await new Response(stream).json();
    return new Result(saved, view);
  }

  addMention(saved, original) {
    const { start, end } = saved;
    const [first, last] = [this.tokenAt(start), this.tokenAt(end - 1)];
    const unit = this.unitOf(first, this.view.unit);
    const mention = { key: keyOf(saved), start, end, first, last, unit, saved, original, children: [], links: [], pieces: [] };
    this.references.set(mention.key, mention);
    return mention;
  }

  addSpeech(first, last, words, ...parties) {
    const [start, end] = [this.tokens.start[first], this.tokens.end[last]];
    const speech = { isSpeech: true, start, end, first, last, words, pieces: [] };
    ROLES.forEach((kind, at) => {
      const original = this.figureWith.get(parties[at]) ?? null;
      speech[kind] = { key: `${kind} ${start}-${end}`, kind, speech, original, children: [] };
      this.references.set(speech[kind].key, speech[kind]);
    });
    return speech;
  }

  /** The mention of these offsets. If the result lacks it, it is no one's until it is given. */
  mentionAt(start, end) {
    const saved = { start, end, text: this.slice(start, end) };
    return this.references.get(keyOf(saved)) ?? this.addMention(saved, null);
  }

  /** A number beyond the saved ones is that of a new character. */
  figureAt(number) {
    const original = { name: "", aliases: [], gender: null, rank: "minor", isNew: true };
    return number ? (this.figures[number - 1] ??= { number, original }) : null;
  }

  /**
   * Goes back to the saved result, and takes these steps. The number 0 stands for no one.
   *
   *     ["give", key, number, isChosen]   a reference, which was chosen or only follows another
   *     ["join", number, number]          all of the first figure to the second
   *     ["name", number, name, gender]    the gender is optional
   */
  apply(steps) {
    for (const [action, key, number] of steps) {
      if (action === "give" && !this.references.has(key)) this.mentionAt(...key.split("-").map(Number));
      this.figureAt(action === "give" ? number : key);
    }
    this.figures.forEach((figure) =>
      Object.assign(figure, figure.original, { home: figure, givenGender: undefined, isRenamed: false, chain: [] }));
    for (const reference of this.references.values()) {
      reference.figure = reference.original;
      reference.isChosen = false;
    }
    const actions = {
      give: (key, number, isChosen) => Object.assign(this.references.get(key), { figure: this.figureAt(number), isChosen }),
      join: (number, into) => Object.assign(this.figureAt(number), { home: this.figureAt(into) }),
      name: (number, name, gender) =>
        Object.assign(this.figureAt(number), { name, isRenamed: true }, gender && { gender, givenGender: gender }),
    };
    for (const [action, ...values] of steps) actions[action](...values);
    this.settle();
  }

  /** Works out what follows from the steps: the chains, the ranks and the roster. */
  settle() {
    const references = [...this.references.values()];
    for (const reference of references) reference.figure = homeOf(reference.figure);
    this.mentions = references.filter((each) => each.figure && !each.speech).sort(inTextOrder);
    for (const mention of this.mentions) mention.figure.chain.push(mention);
    for (const role of references.filter((each) => each.speech)) role.figure = survivor(role.figure);
    for (const { speaker, addressee } of this.speeches) {
      if (isMoved(speaker) && !isMoved(addressee) && addressee.figure === speaker.figure) addressee.figure = null;
    }
    const gainers = new Set(references.filter((each) => each.figure !== each.original).map((each) => each.figure));
    this.figures.forEach((figure) => {
      const { home } = Object.assign(figure, { home: homeOf(figure) });
      if (home && home !== figure) {
        const names = figure.isCalled || figure.isRenamed ? [figure.name] : [];
        home.aliases = [...new Set([...home.aliases, ...names, ...figure.aliases])].filter((alias) => alias !== home.name);
        home.gender ??= figure.gender;
      }
      if (figure.isRenamed || gainers.has(figure)) {
        figure.rank = figure.rank === "main" || figure.chain.length >= this.view.fewestOfMain ? "main" : "minor";
      }
    });
    const ranks = Object.keys(this.view.ranks);
    const byWeight = (a, b) => ranks.indexOf(a.rank) - ranks.indexOf(b.rank) || b.chain.length - a.chain.length;
    this.roster = this.figures.filter((figure) => figure.chain.length).sort(byWeight);
    this.characters = this.roster.filter(({ rank }) => rank !== "other");
  }

  /**
   * The references and all that hangs on them, but for what was corrected itself or does not fit
   * the gender. See `cast_moves.py`.
   */
  withDependants(references, gender) {
    // Whoever says "ich" speaks, so the speech goes with it.
    const roles = references.filter((each) => !each.speech && each.parent?.speech).map((each) => each.parent);
    const found = new Set([...references, ...roles.filter((role) => !role.isChosen)]);
    const follows = (child) => !child.isChosen && (child.figure || child.speech) && !(gender && child.cannotBe === gender);
    for (const reference of found) {
      for (const child of reference.children.filter(follows)) found.add(child);
    }
    return [...found];
  }

  /** The name or noun that a mention goes back to within its passage, and all that hangs on that. */
  localChain(mention) {
    const path = new Set([mention]);
    for (const { parent } of path) if (parent?.figure === mention.figure && !parent.isChosen) path.add(parent);
    return this.withDependants([...path]);
  }

  /** Without those that a correction has broken. */
  linksOf(mention) {
    return (mention.links ?? []).filter(({ antecedent }) => antecedent.figure === mention.figure);
  }

  speechesOf(figure) {
    return this.speeches.filter(({ speaker }) => speaker.figure === figure);
  }

  /** The innermost. */
  speechAround(token) {
    return this.speeches.findLast(({ first, last }) => first <= token && token <= last);
  }

  /** The first token that ends after the offset. */
  tokenAt(offset) {
    return bisect(this.tokens.end.length, (at) => this.tokens.end[at] <= offset);
  }

  tokenText(token) {
    return this.slice(this.tokens.start[token], this.tokens.end[token]);
  }

  slice(start, end) {
    return this.codePoints.slice(start, end).join("");
  }

  /** On one line, with an ellipsis for each gap. */
  wordsOf(item) {
    const parts = item.saved?.parts ?? [item];
    return parts.map(({ start, end }) => onOneLine(this.slice(start, end))).join(" … ");
  }

  /** The number of the sentence or paragraph that a token is in. */
  unitOf(token, unit) {
    const starts = this.saved[`${unit}s`] ?? [];
    return bisect(starts.length, (at) => starts[at] <= token);
  }
}

/** Whom a mention means, or who makes a speech. */
function figureOf(item) {
  return (item.speaker ?? item).figure;
}

/** The figure that it has been joined to, or itself, or null if it has been dropped. */
function homeOf(figure) {
  return !figure || figure.home === figure ? figure : homeOf(figure.home);
}

/** Without a mention, there is no one to speak or to be spoken to. */
function survivor(figure) {
  return homeOf(figure)?.chain.length ? homeOf(figure) : null;
}

/** Whether it has gone another way than the rest of its figure. */
function isMoved(reference) {
  return reference.figure !== (reference.speech ? survivor : homeOf)(reference.original);
}

function keyOf({ start, end, parts = [{ start, end }] }) {
  return parts.map((part) => `${part.start}-${part.end}`).join(".");
}

function inTextOrder(one, other) {
  return one.start - other.start || other.end - one.end;
}

function onOneLine(text) {
  return text.replace(/\s+/g, " ");
}

function isWord(text) {
  return /[\p{L}\p{N}]/u.test(text);
}

/**
 * The corrections of one document, with undo and redo, kept in the browser's storage.
 *
 * Each has a `label`, and the `steps` that `Result.apply` takes. One that `startsAnew` replaces
 * those before it, and one that answers a question has that under `answers`.
 */
class Corrections {
  done = [];
  undone = [];
  /** Whether there is work that neither the browser nor a saved file has. */
  isAtRisk = false;

  constructor(result, onChange) {
    Object.assign(this, { result, onChange });
    this.storageKey = `hybridcoref corrections ${result.view.digest}`;
    // The same page in another tab must not write over this one's work.
    addEventListener("storage", ({ key }) => key === this.storageKey && this.load());
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
  }

  get inForce() {
    return this.done.slice(Math.max(0, this.done.findLastIndex((each) => each.startsAnew)));
  }

  load() {
    const stored = withStorage((storage) => JSON.parse(storage.getItem(this.storageKey)));
    if (!stored) return;
    ({ done: this.done, undone: this.undone } = stored);
    this.apply();
  }

  add(correction) {
    this.done.push(correction);
    this.undone = [];
    this.store();
  }

  undo() {
    return this.shift(this.done, this.undone);
  }

  redo() {
    return this.shift(this.undone, this.done);
  }

  shift(from, to) {
    if (!from.length) return null;
    to.push(from.pop());
    this.store();
    return to.at(-1);
  }

  store() {
    const { done, undone } = this;
    this.isAtRisk = !withStorage((storage) => {
      storage.setItem(this.storageKey, JSON.stringify({ done, undone }));
      return true;
    });
    this.apply();
  }

  apply() {
    this.result.apply(this.inForce.flatMap(({ steps }) => steps));
    this.onChange();
  }
}

/** Null where the storage is full or closed, as it is in a notebook's frame. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
