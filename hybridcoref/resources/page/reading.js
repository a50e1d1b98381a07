// The reading page. The files before this one have its parts, and this one sets them to work.

const highlight = Object.fromEntries(
  ["followed", "current", "antecedent"].map((name) => [name, highlighter(name)]),
);

const picker = new Picker(document.querySelector("dialog"));

const KEYS = {
  ArrowRight: "next", ArrowLeft: "previous", Escape: "close",
  g: "give", G: "give-chain", s: "speaker", S: "addressee", m: "mark", u: "unmark",
  "?": "ask", "=": "join", r: "rename", x: "drop", z: "undo", Z: "redo",
};

/** Follows characters through one document, and keeps its parts in step with the corrections. */
class Reader {
  followed = null;
  chosen = null;

  constructor(article, result) {
    Object.assign(this, { article, result });
    this.text = new TextView(article.querySelector(".text"), result);
    this.list = new CharacterList(article.querySelector(".cast"), result);
    this.card = new Card(article.querySelector(".card"), result);
    this.corrections = new Corrections(result, () => this.update());
    this.editor = new Editor(this, picker);
    this.questions = new Questions(this);
  }

  /** After a correction. If it has removed the chosen mention, nothing is chosen. */
  update() {
    const { article, result, chosen, corrections } = this;
    this.text.update();
    this.list.draw();
    drawOverview(article.querySelector(".overview"), result);
    const main = result.characters.filter(({ rank }) => rank === "main").length;
    const characters = main ? counted(main, "main character") : counted(result.characters.length, "character");
    article.querySelector(".totals").textContent = `${characters} · ${counted(result.mentions.length, "mention")}`;
    article.querySelector('[data-do="undo"]').disabled = !corrections.done.length;
    article.querySelector('[data-do="redo"]').disabled = !corrections.undone.length;
    if (this.questions.asked) this.questions.ask();
    if (!chosen) return;
    this.follow(figureOf(chosen));
    this.choose(chosen.isSpeech || chosen.figure ? chosen : null, { stay: true });
  }

  say(message, details = []) {
    const list = details.length ? [element("ul", {}, ...details.map((detail) => element("li", {}, detail)))] : [];
    this.article.querySelector(".said").replaceChildren(message, ...list);
  }

  /** What `←` and `→` go through: the followed character's mentions, or else its speeches. */
  get trail() {
    if (this.chosen?.isSpeech) return this.result.speechesOf(figureOf(this.chosen));
    return this.followed?.chain ?? this.result.mentions;
  }

  follow(figure) {
    this.followed = figure;
    const number = figure?.number;
    const items = figure ? [...figure.chain, ...this.result.speechesOf(figure)] : [];
    highlight.followed([
      ...items.flatMap((item) => item.pieces),
      ...this.article.querySelectorAll(`.tie[data-between~="${number}"], .name[data-c="${number}"]`),
    ]);
    this.list.press(figure);
    this.article.querySelector(".network")?.classList.toggle("following", Boolean(figure));
    for (const node of this.article.querySelectorAll(".node")) {
      node.ariaPressed = Number(node.dataset.follow) === number;
    }
  }

  /** Shows a mention or speech, or with null none, and follows its character. */
  choose(item, { stay = false, focus = true } = {}) {
    const figure = item && figureOf(item);
    if (figure !== this.followed || this.questions.asked) this.follow(figure);
    this.questions.asked = null;
    this.chosen = item;
    this.card.show(item);
    highlight.current(item?.pieces);
    highlight.antecedent(item ? this.result.linksOf(item).flatMap((link) => link.antecedent.pieces) : []);
    if (item && !stay) reveal(item.pieces[0], { bottom: edgeOf(this.card.box), focus });
    address.updateSoon();
  }

  /** Shows a question in the card, and in the text one of its mentions among the others. */
  pose(question, content, mention) {
    this.choose(null);
    this.questions.asked = question;
    this.card.fill(content);
    this.card.box.scrollTop = 0;
    highlight.followed(this.questions.hangingOn(question).flatMap(({ pieces = [] }) => pieces));
    this.point(mention);
  }

  /** Goes to a mention, and leaves the card as it is. */
  point({ pieces }) {
    highlight.current(pieces);
    reveal(pieces[0], { bottom: edgeOf(this.card.box), focus: false });
  }

  close() {
    if (this.chosen && this.card.box.contains(document.activeElement)) reveal(this.chosen.pieces[0]);
    this.list.open(false);
    this.say("");
    this.choose(null);
  }

  /** Starts where the reader is, so that choosing a character does not lose the place. */
  pick(button) {
    const figure = this.result.figures[button.dataset.follow - 1];
    if (figure === this.followed) return this.close();
    this.list.open(false);
    this.choose(this.text.nearest(figure.chain), { focus: false, stay: button.matches(".node") });
  }

  /** From what is chosen while that is in sight, and otherwise from where one is reading. */
  step(items, by) {
    const { chosen } = this;
    const at = items.indexOf(chosen);
    this.say("");
    let next;
    if (!chosen || !isInWindow(chosen.pieces[0])) next = this.text.nearest(items, by);
    else if (at >= 0) next = items.at((at + by) % items.length);
    else if (by > 0) next = items.find((item) => item.start >= chosen.start) ?? items[0];
    else next = items.findLast((item) => item.start < chosen.start) ?? items.at(-1);
    // A button that is pressed again and again must keep the focus.
    if (next) this.choose(next, { focus: !document.activeElement.closest(".steps") });
  }

  /** To the one of the items that is nearest to a token. */
  jump(items, token) {
    const distance = (item) => Math.abs(item.first - token);
    this.choose(items.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
  }

  /** The place, for the address. */
  get place() {
    const { chosen } = this;
    const item = chosen?.isSpeech ? { speech: chosen.start } : { mention: chosen?.key };
    return { at: this.text.position, follow: this.followed?.name, ...item };
  }

  set place({ at, follow, mention, speech }) {
    const { result } = this;
    const figure = result.roster.find(({ name }) => name === follow);
    const item = result.mentions.find(({ key }) => key === mention)
      ?? result.speeches.find(({ start }) => start === Number(speech));
    if (Number(at) >= 0) this.text.scrollTo(Number(at));
    this.choose(item ?? (figure ? this.text.nearest(figure.chain) : null), { stay: true });
  }

  /** What the buttons with `data-do` do. */
  get commands() {
    return {
      previous: () => this.step(this.trail, -1),
      next: () => this.step(this.trail, 1),
      close: () => this.close(),
      "open-list": () => this.list.open(true),
      "close-list": () => this.list.open(false),
      "show-all": () => this.list.showAll(),
      ...this.editor.commands,
      ...this.questions.commands,
      ...fileCommands(this, readers),
    };
  }

  click({ target, clientX }) {
    const { result, text } = this;
    const hit = target.closest("[data-do], [data-follow], [data-party], [data-mention], [data-point], [data-speeches], [data-track], .text :is(.m, .q)");
    // Selecting words to copy them is not a click on them.
    if (!hit || (text.itemOf.has(hit) && !getSelection().isCollapsed)) return;
    const { do: command, follow, party, mention, point, speeches, track } = hit.dataset;
    if (command) return this.commands[command]();
    this.say("");
    if (point) return this.point(result.references.get(point));
    address.visit(() => {
      if (follow) this.pick(hit);
      else if (party) this.jump(result.figures[party - 1].chain, this.chosen.first);
      else if (mention) this.choose(result.references.get(mention));
      else if (speeches) this.step(result.speeches.filter(({ start }) => speeches.split(" ").includes(`${start}`)), 1);
      else if (track) {
        const { left, width } = hit.getBoundingClientRect();
        const items = result.figures[track - 1]?.chain ?? this.trail;
        this.jump(items, ((clientX - left) / width) * result.tokens.start.length);
      } else this.choose(text.itemOf.get(hit));
    });
  }

  actionFor({ target, key }) {
    const { commands, list, result } = this;
    const inList = { ArrowDown: () => list.move(target, 1), ArrowUp: () => list.move(target, -1) };
    const pickFocused = () => address.visit(() => this.pick(document.activeElement));
    if (target === list.filter) {
      const pickFirst = () => {
        list.move(target, 1);
        if (document.activeElement.ariaPressed === "false") pickFocused();
      };
      return { ...inList, Enter: pickFirst }[key];
    }
    if (target.type === "radio" && key.startsWith("Arrow")) return undefined;
    const [link] = this.chosen ? result.linksOf(this.chosen) : [];
    return {
      [key]: commands[`answer-${key}`] ?? commands[KEYS[key]],
      j: () => this.step(result.mentions, 1),
      k: () => this.step(result.mentions, -1),
      q: () => this.step(result.speeches, 1),
      Q: () => this.step(result.speeches, -1),
      a: () => link && address.visit(() => this.choose(link.antecedent)),
      "/": () => {
        list.open(true);
        list.filter.select();
        list.filter.focus();
      },
      ...(target.matches(".cast [data-follow]") && inList),
      ...(target.matches(".node") && { Enter: pickFocused, " ": pickFocused }),
    }[key];
  }
}

const readers = await Promise.all([...document.querySelectorAll("article")].map(async (article) =>
  new Reader(article, await Result.unpack(dataOf(article)))));
let active = null;
const address = new Address(describePlace, restorePlace);

function activate(reader) {
  if (reader !== active) {
    active?.close();
    active?.article.classList.remove("active");
    active = reader;
    active.article.classList.add("active");
  }
  return active;
}

/** The reader of the document that an event happened in, or else of one in the window. */
function readerAt(target) {
  const isInSight = ({ article }) => isInWindow(article);
  const reachesMiddle = ({ article }) => article.getBoundingClientRect().bottom > innerHeight / 2;
  const own = readers.find(({ article }) => article.contains(target) && isInWindow(article));
  const isInUse = active?.chosen && isInSight(active);
  return activate(own ?? (isInUse ? active : readers.find(reachesMiddle) ?? readers.at(-1)));
}

function describePlace() {
  const reader = readerAt(null);
  const isNamed = readers.length > 1 && (scrollY > 0 || reader.chosen);
  return { document: isNamed ? readers.indexOf(reader) + 1 : null, ...reader.place };
}

function restorePlace({ document: number, ...place }) {
  const reader = activate(readers[number - 1] ?? readers[0]);
  if (number) reader.article.scrollIntoView();
  else scrollTo(0, 0);
  reader.place = place;
}

document.documentElement.classList.add("js");
if (readers.length) {
  activate(readers[0]);
  for (const { corrections } of readers) corrections.load();
  if (location.hash) address.follow();
  document.addEventListener("click", (event) => {
    // The browser is about to add a step to its history.
    if (event.target.closest("a[href^='#']")) address.update();
    for (const menu of document.querySelectorAll(".files[open]")) menu.open = menu.firstElementChild === event.target;
    if (!event.target.closest("dialog")) readerAt(event.target).click(event);
  });
  document.addEventListener("input", ({ target }) => target.matches(".cast input") && readerAt(target).list.draw());
  document.addEventListener("change", ({ target }) => {
    if (target.type === "file") openCast(readerAt(target), target);
    // A style sheet could do this by :has(), but would then go over the whole text for every new card.
    if (target.matches(".guide input")) readerAt(target).text.box.classList.toggle(`shows-${target.className}`, target.checked);
  });
  // A press on the button would drop the selection that it is meant for.
  document.addEventListener("mousedown", (event) => event.target.matches('[data-do="mark"]') && event.preventDefault());
  onKey((event) => !event.target.closest("dialog") && readerAt(event.target).actionFor(event));
}
