// In tokens, on either side of a mention.
const [ASKED_REACH, CHOICE_REACH] = [12, 6];

/** Asks the doubtful decisions one by one, in the order that `questions.py` gives them. */
class Questions {
  /** The one that the card shows. */
  asked = null;
  /** Where the asking goes on. */
  at = 0;

  constructor(reader) {
    Object.assign(this, { reader, result: reader.result });
    const referencesAt = (places) => places.map((at) => this.result.inViewOrder[at]);
    this.all = this.result.view.questions.map(({ kind, ...lists }) => {
      const [references, shown, choices] = [lists.references, lists.shown, lists.choices].map(referencesAt);
      return { key: `${kind} ${shown[0].key}`, isEntity: kind === "entity", kind, references, shown, choices };
    });
  }

  get commands() {
    const ask = () => address.visit(() => this.ask());
    if (!this.asked) return { ask };
    return {
      ask,
      previous: () => this.ask(this.at - 1, -1),
      next: () => this.ask(this.at + 1),
      ...Object.fromEntries(this.answersTo(this.asked).map(({ key, take }) => [`answer-${key}`, take])),
    };
  }

  /** The first open question from a place in the list, in either direction. */
  ask(from = this.at, by = 1) {
    const { all, reader } = this;
    const answered = new Set(reader.corrections.inForce.map(({ answers }) => answers));
    const question = all
      .map((_, step) => all.at((from + by * step) % all.length))
      .find((each) => !answered.has(each.key) && this.isOpen(each));
    if (!question) {
      reader.choose(null);
      return reader.card.fill([element("p", { class: "lemma question" }, "No question is open.")]);
    }
    this.at = all.indexOf(question);
    reader.pose(question, this.draw(question), question.shown[0]);
  }

  /** After its answer was undone. */
  askAgain(key) {
    this.ask(Math.max(0, this.all.findIndex((question) => question.key === key)));
  }

  /** Other corrections may have settled it. */
  isOpen(question) {
    const [mention] = question.shown;
    if (!mention.figure || mention.isChosen) return false;
    return !question.isEntity || (mention.figure === mention.original && this.choicesOf(question).length > 0);
  }

  /** What an answer moves. */
  hangingOn({ isEntity, references, shown: [{ figure }] }) {
    return isEntity ? figure.chain : references.filter((each) => each.figure === figure);
  }

  /** One mention for each of the other characters, as they are now. */
  choicesOf({ shown, choices }) {
    const figures = [null, shown[0].figure, ...choices.map(({ figure }) => figure)];
    return choices.filter(({ figure }, at) => figures.indexOf(figure) === at + 2);
  }

  /** Each has a `key`, its `content`, what it does, and perhaps a mention as its `sample`. */
  answersTo(question) {
    const { editor } = this.reader;
    const [mention] = question.shown;
    const { figure } = mention;
    const words = question.isEntity ? figure.name : `“${this.result.wordsOf(mention)}”`;
    const [moved, more] = [this.hangingOn(question), { answers: question.key }];
    const give = (other) => {
      // The larger of two characters keeps its name and colour.
      if (question.isEntity) editor.joinTo(...[figure, other].sort((a, b) => a.chain.length - b.chain.length), more);
      else editor.correct(`Gave ${sizeOf(moved)} of ${words} to ${other.name}`, giving(mention, moved, other.number), more);
    };
    const choices = this.choicesOf(question).map((sample) => ({ content: nameOf(sample.figure), sample, take: () => give(sample.figure) }));
    const numbered = (answers) => answers.map((answer, at) => ({ ...answer, key: `${at + 1}` }));
    const keep = () => editor.correct(`Left ${words} as it is`, [], more);
    if (question.isEntity) {
      const [first, ...others] = choices;
      return [
        { ...first, key: "y", content: ["Yes, it is ", ...first.content] },
        { key: "n", content: ["No, leave it as it is"], take: keep },
        ...numbered(others),
        { key: "g", content: ["Someone else…"], take: () => editor.join(figure, more) },
      ];
    }
    const pick = () => editor.askWhose([`Who is ${words}?`], mention, { what: words, all: moved, ...more });
    return [
      { key: "y", content: ["Yes, it is ", ...nameOf(figure)], take: keep },
      ...numbered(choices),
      { key: "n", content: ["Someone else…"], take: pick },
    ];
  }

  draw(question) {
    const { result } = this;
    const [mention] = question.shown;
    const german = (words) => element("span", { lang: "de" }, words);
    const title = question.isEntity
      ? [german(mention.figure.name), " the same as ", german(this.choicesOf(question)[0].figure.name)]
      : [german(result.wordsOf(mention)), question.kind === "word" ? " in these places " : " here ", german(mention.figure.name)];
    const passage = ({ key, first, last }, reach) =>
      element("button", { "data-point": key, title: "Go there" }, excerpt(result, first, last, reach));
    const row = ({ key, content, sample }) => element("li", {},
      element("button", { "data-do": `answer-${key}` }, element("kbd", {}, key), " ", ...content),
      sample ? passage(sample, CHOICE_REACH) : "");
    const shown = question.shown.filter(({ figure }) => figure === mention.figure);
    const mentions = this.hangingOn(question).filter(({ speech }) => !speech);
    return [
      element("p", { class: "lemma question" }, "Is ", ...title, "?"),
      element("p", { class: "quiet" }, `Question ${this.at + 1} of ${this.all.length}, on ${counted(mentions.length, "mention")}`),
      element("ul", { class: "passages asked" }, ...shown.map((each) => element("li", {}, passage(each, ASKED_REACH)))),
      element("ul", { class: "answers" }, ...this.answersTo(question).map(row)),
    ];
  }
}
