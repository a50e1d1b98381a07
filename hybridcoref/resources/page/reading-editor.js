// The commands that correct a result, and the dialog in which they ask.

// In tokens: who is mentioned so near is offered first, and so many words are offered for marking.
const NEARBY = 300;

/** Each command asks what it must, and adds one correction. */
class Editor {
  constructor(reader, picker) {
    Object.assign(this, { reader, picker, result: reader.result, corrections: reader.corrections });
  }

  get commands() {
    const { chosen, followed } = this.reader;
    const mention = chosen && !chosen.isSpeech && chosen;
    const speech = mention ? this.result.speechAround(mention.first) : chosen;
    return {
      give: () => (mention ? this.give(mention) : speech && this.giveRole(speech.speaker)),
      "give-chain": () => mention && this.giveChain(mention),
      speaker: () => speech && this.giveRole(speech.speaker),
      addressee: () => speech && this.giveRole(speech.addressee),
      mark: () => this.mark(),
      unmark: () => mention && this.unmark(mention),
      join: () => followed && this.join(followed),
      rename: () => followed && this.rename(followed),
      drop: () => followed && this.correct(`Dropped ${followed.name}`, [["join", followed.number, 0]]),
      undo: () => this.undo(),
      redo: () => this.announce("Redone", this.corrections.redo()),
    };
  }

  correct(label, steps, more = {}) {
    this.corrections.add({ label, steps, ...more });
    const warning = this.corrections.isAtRisk ? " This browser does not keep your work: save it before you leave." : "";
    this.reader.say(`${label}.${warning}`);
  }

  undo() {
    const correction = this.corrections.undo();
    if (correction?.answers) this.reader.questions.askAgain(correction.answers);
    this.announce("Undone", correction);
  }

  announce(what, correction) {
    this.reader.say(correction ? `${what}: ${correction.label}.` : `Nothing can be ${what.toLowerCase()}.`);
  }

  give(mention) {
    const words = quoted(this.result.wordsOf(mention));
    this.askWhose(["Who is ", words, "?"], mention, { what: words.textContent });
  }

  giveChain(mention) {
    const words = quoted(this.result.wordsOf(mention));
    const chain = this.result.localChain(mention);
    const title = ["Whose is the chain of ", words, `, with ${sizeOf(chain)}?`];
    this.askWhose(title, mention, { what: `the chain of ${words.textContent}`, all: chain });
  }

  giveRole(role) {
    const [title, what] = role.kind === "speaker" ? ["Who speaks?", "the speech"] : ["Who is spoken to?", "the part of addressee"];
    this.askWhose([title], role, { what });
  }

  /** Gives `all` away, or else the `chosen` reference and, if the user agrees, what hangs on it. */
  askWhose(title, chosen, { what, all, answers, then }) {
    const followers = (gender) => this.result.withDependants([chosen], gender).slice(1);
    const take = ({ number, name, gender }, opening = []) => (takesAlong) => {
      const along = number && takesAlong && !all ? followers(gender) : [];
      const label = `Gave ${what} to ${name}${along.length ? `, with ${sizeOf(along)}` : ""}`;
      this.correct(label, [...opening, ...giving(chosen, all ?? [chosen, ...along], number)], { answers });
      then?.();
    };
    const choicesFor = (typed) => {
      const known = this.offered(typed, (chosen.speech ?? chosen).first, chosen.figure);
      const choices = known.map((figure) => ({ content: rowOf(figure), take: take(figure) }));
      if (chosen.speech) return [...choices, ...(typed ? [] : [{ content: ["Unknown"], take: take({ number: 0, name: "no one" }) }])];
      // A speaker needs a mention, so only a mention can bring in someone new.
      const [number, name] = [this.result.figures.length + 1, typed || this.result.wordsOf(chosen)];
      return [...choices, { content: ["A new character, ", quoted(name)], take: take({ number, name }, [["name", number, name]]) }];
    };
    const option = !all && followers().length ? `Take along what hangs on it: ${sizeOf(followers())}` : "";
    this.picker.ask({ title, placeholder: "Type a name", option, choicesFor });
  }

  /** Those that match what is typed, or else those nearest to a token and then the rest. */
  offered(typed, token, except) {
    const { mentions, roster } = this.result;
    const distance = (mention) => Math.abs(mention.first - token);
    const near = mentions.filter((mention) => distance(mention) < NEARBY).sort((a, b) => distance(a) - distance(b));
    const leading = near.map(({ figure }) => figure).filter(isLeading);
    const figures = typed ? matching(roster, typed) : [...new Set([...leading, ...near.map(({ figure }) => figure), ...roster])];
    return figures.filter((figure) => figure !== except).slice(0, MOST_CHOICES);
  }

  /** The selected words, or else a word that is picked from those nearby. */
  mark() {
    const { reader, result } = this;
    const markTokens = (first, last) => {
      const mention = result.mentionAt(result.tokens.start[first], result.tokens.end[last]);
      const words = quoted(result.wordsOf(mention));
      const then = () => reader.choose(mention);
      this.askWhose(["Who is ", words, "?"], mention, { what: words.textContent, all: [mention], then });
    };
    if (reader.text.selectedWords) return markTokens(...reader.text.selectedWords);
    const isInSight = reader.chosen && isInWindow(reader.chosen.pieces[0]);
    const here = isInSight ? reader.chosen.first : result.tokenAt(reader.text.position ?? 0);
    const marked = new Set(result.mentions.filter(({ first, last }) => first === last).map(({ first }) => first));
    const tokens = Array.from({ length: 2 * NEARBY }, (_, at) => here + (at % 2 ? -(at + 1) : at) / 2)
      .filter((token) => token in result.tokens.start && !marked.has(token) && isWord(result.tokenText(token)));
    const choicesFor = (typed) => tokens
      .filter((token) => folded(result.tokenText(token)).startsWith(folded(typed)))
      .slice(0, MOST_CHOICES)
      .map((token) => ({ content: [excerpt(result, token, token, 4)], take: () => markTokens(token, token) }));
    this.picker.ask({ title: ["Which word is a mention?"], placeholder: "Type its first letters", choicesFor });
  }

  unmark(mention) {
    this.correct(`Unmarked “${this.result.wordsOf(mention)}”`, giving(mention, [mention], 0));
  }

  join(figure, more) {
    const choicesFor = (typed) => this.offered(typed, Infinity, figure).map((other) =>
      ({ content: rowOf(other), take: () => this.joinTo(figure, other, more) }));
    this.picker.ask({ title: [quoted(figure.name), " is the same as …"], placeholder: "Type a name", choicesFor });
  }

  joinTo(figure, other, more) {
    this.correct(`Joined ${figure.name} to ${other.name}`, [["join", figure.number, other.number]], more);
  }

  rename(figure) {
    const choice = (name, gender) => {
      const addition = gender ? `, ${gender}` : "";
      const take = () => this.correct(`Renamed ${figure.name} to ${name}${addition}`, [["name", figure.number, name, gender]]);
      return { content: ["Call it ", quoted(name), addition], take };
    };
    const genders = [null, ...Object.keys(GENDERS).filter((gender) => gender !== figure.gender)];
    const choicesFor = (name) => (name ? genders.map((gender) => choice(name, gender)) : []);
    this.picker.ask({ title: ["Rename ", quoted(figure.name)], placeholder: "Type a name", typed: figure.name, choicesFor });
  }
}

/** The steps that give references away. */
function giving(chosen, references, number) {
  return references.map((each) => ["give", each.key, number, each === chosen]);
}

/** As in "3 mentions and 1 speech". */
function sizeOf(references) {
  const mentions = references.filter((each) => !each.speech).length;
  const speeches = new Set(references.map((each) => each.speech).filter(Boolean)).size;
  return [mentions && counted(mentions, "mention"), speeches && counted(speeches, "speech")].filter(Boolean).join(" and ");
}

function quoted(words) {
  return element("span", { lang: "de" }, `“${words}”`);
}

function rowOf(figure) {
  return [...nameOf(figure), element("span", { class: "count" }, grouped(figure.chain.length))];
}

const MOST_CHOICES = 40;

/** A dialog that asks for a character, a word or a name, by typing, arrow keys or a click. */
class Picker {
  constructor(dialog) {
    this.dialog = dialog;
    this.input = dialog.querySelector("[type=text]");
    this.option = dialog.querySelector("[type=checkbox]");
    this.list = dialog.querySelector("ol");
    this.input.addEventListener("input", () => this.draw());
    dialog.addEventListener("click", ({ target }) => {
      const item = target.closest("li");
      if (item) this.take([...this.list.children].indexOf(item));
      else if (target === dialog || target.matches("button")) dialog.close();
    });
    dialog.addEventListener("keydown", (event) => {
      const action = {
        ArrowDown: () => this.select(this.at + 1),
        ArrowUp: () => this.select(this.at - 1),
        Enter: () => this.take(this.at),
      }[event.key];
      if (!action || event.isComposing || event.target.matches("button")) return;
      event.preventDefault();
      action();
    });
  }

  /**
   * `choicesFor(typed)` gives a list of `{ content, take }`. If there is an `option`, it is the
   * label of a ticked box, and `take` learns whether the tick has stayed.
   */
  ask({ title, placeholder, typed = "", option = "", choicesFor }) {
    this.choicesFor = choicesFor;
    this.dialog.querySelector(".lemma").replaceChildren(...title);
    Object.assign(this.input, { placeholder, value: typed });
    this.option.checked = true;
    this.option.parentElement.hidden = !option;
    this.option.nextElementSibling.textContent = option;
    this.dialog.showModal();
    this.input.select();
    this.draw();
  }

  draw() {
    this.choices = this.choicesFor(onOneLine(this.input.value).trim());
    this.list.replaceChildren(...this.choices.map(({ content }, at) =>
      element("li", { role: "option", id: `choice-${at}` }, ...content)));
    this.select(0);
  }

  select(at) {
    this.at = Math.max(0, Math.min(at, this.choices.length - 1));
    [...this.list.children].forEach((item, each) => item.setAttribute("aria-selected", each === this.at));
    this.input.setAttribute("aria-activedescendant", `choice-${this.at}`);
    this.list.children[this.at]?.scrollIntoView({ block: "nearest" });
  }

  take(at) {
    if (!this.choices[at]) return;
    this.dialog.close();
    this.choices[at].take(this.option.checked);
  }
}
