// The reading page. Characters go by their numbers, and mentions and quotes by their places.

const highlight = Object.fromEntries(
  ["followed", "current", "antecedent"].map((name) => [name, highlighter(name)]),
);

/** Follows characters through one document. */
class Reader {
  followed = null;
  chosen = null;

  constructor(article) {
    const { tokens, mentions, links, quotes } = dataOf(article);
    Object.assign(this, { article, tokens });
    this.mentions = mentions.map(([number, token, words], at) => {
      return { number, token, words, links: links[at] ?? [], pieces: [] };
    });
    this.quotes = quotes.map(([token, speaker, addressee]) => {
      return { token, speaker, addressee, pieces: [] };
    });
    for (const piece of article.querySelectorAll(".m, .q")) {
      (this.mentions[piece.dataset.m] ?? this.quotes[piece.dataset.q]).pieces.push(piece);
    }
    this.cast = new Cast(article.querySelector(".cast"));
    this.card = new Card(article.querySelector(".card"), this);
  }

  chainOf(number) {
    return this.mentions.filter((mention) => mention.number === number);
  }

  follow(number) {
    if (number === this.followed) return;
    this.followed = number;
    const speeches = this.quotes.filter((quote) => number && quote.speaker === number);
    highlight.followed([
      ...[...this.chainOf(number), ...speeches].flatMap((item) => item.pieces),
      ...this.article.querySelectorAll(`.tie[data-between~="${number}"], .name[data-c="${number}"]`),
    ]);
    if (number) this.cast.bringIntoView(number);
    this.article.querySelector(".network")?.classList.toggle("following", Boolean(number));
    for (const button of this.article.querySelectorAll("[aria-pressed]")) {
      const isPressed = String(Number(button.dataset.follow) === number);
      if (button.ariaPressed !== isPressed) button.ariaPressed = isPressed;
    }
  }

  /** Starts where the reader is, so that choosing a character does not lose the place. */
  pick(button) {
    const number = Number(button.dataset.follow);
    if (number === this.followed) return this.close();
    const stay = button.matches(".node");
    this.showMention(this.inView(this.chainOf(number)), { focus: false, stay });
  }

  inView(items) {
    return items[firstInView(items.length, (at) => items[at].pieces[0])] ?? items.at(-1);
  }

  step(items, by) {
    const { chosen } = this;
    const at = items.indexOf(chosen);
    let next;
    if (at >= 0) next = items.at((at + by) % items.length);
    else if (!chosen) next = this.inView(items);
    else if (by > 0) next = items.find((item) => item.token >= chosen.token) ?? items[0];
    else next = items.findLast((item) => item.token < chosen.token) ?? items.at(-1);
    // A button that is pressed again and again must keep the focus.
    const focus = !document.activeElement.closest(".steps");
    if (next && items === this.quotes) this.showQuote(next, { focus });
    else if (next) this.showMention(next, { focus });
  }

  stepAlong(by) {
    if (this.quotes.includes(this.chosen)) this.step(this.quotes, by);
    else this.step(this.followed ? this.chainOf(this.followed) : this.mentions, by);
  }

  /** To the character's mention nearest to a share of the text. */
  jump(number, share) {
    const distance = (mention) => Math.abs(mention.token - share * this.tokens);
    this.showMention(this.chainOf(number).reduce((a, b) => (distance(b) < distance(a) ? b : a)));
  }

  showMention(mention, options) {
    this.follow(mention.number);
    this.card.showMention(mention, this.chainOf(mention.number));
    this.choose(mention, options);
  }

  showQuote(quote, options) {
    this.follow(quote.speaker);
    this.card.showQuote(quote);
    this.choose(quote, options);
  }

  choose(item, { stay = false, focus = true } = {}) {
    this.chosen = item;
    highlight.current(item?.pieces);
    highlight.antecedent(item?.links?.flatMap(([at]) => this.mentions[at].pieces));
    if (item && !stay) reveal(item.pieces[0], { bottom: this.card.edge, focus });
  }

  close() {
    if (this.card.box?.contains(document.activeElement)) reveal(this.chosen.pieces[0]);
    if (this.chosen) this.card.box.hidden = true;
    this.follow(null);
    this.choose(null);
  }

  click({ target, clientX }) {
    const hit = target.closest("[data-follow], [data-party], [data-mention], [data-track], [data-do], .m, .q");
    // Selecting words to copy them is not a click on them.
    if (!hit || (hit.matches(".m, .q") && !getSelection().isCollapsed)) return;
    const { follow, party, mention, track, m, q, do: action } = hit.dataset;
    if (follow) this.pick(hit);
    else if (party) this.jump(Number(party), this.chosen.token / this.tokens);
    else if (mention ?? m) this.showMention(this.mentions[mention ?? m]);
    else if (q) this.showQuote(this.quotes[q]);
    else if (action === "close") this.close();
    else if (action) this.stepAlong(action === "next" ? 1 : -1);
    else {
      const box = hit.getBoundingClientRect();
      this.jump(Number(track), (clientX - box.left) / box.width);
    }
  }

  actionFor({ target, key }) {
    const inCast = {
      ArrowDown: () => this.cast.move(target, 1),
      ArrowUp: () => this.cast.move(target, -1),
    };
    const pickFocused = () => this.pick(document.activeElement);
    if (target === this.cast.filter) {
      const pickFirst = () => {
        this.cast.move(target, 1);
        if (document.activeElement.ariaPressed === "false") pickFocused();
      };
      return { ...inCast, Enter: pickFirst }[key];
    }
    if (target.type === "radio" && key.startsWith("Arrow")) return undefined;
    const link = this.chosen?.links?.[0];
    return {
      ArrowRight: () => this.stepAlong(1),
      ArrowLeft: () => this.stepAlong(-1),
      j: () => this.step(this.mentions, 1),
      k: () => this.step(this.mentions, -1),
      q: () => this.step(this.quotes, 1),
      Q: () => this.step(this.quotes, -1),
      a: () => link && this.showMention(this.mentions[link[0]]),
      "/": () => this.cast.filter?.focus(),
      Escape: () => this.close(),
      ...(target.matches(".cast button") && inCast),
      ...(target.matches(".node") && { Enter: pickFocused, " ": pickFocused }),
    }[key];
  }
}

const readers = new Map();
let active = null;

/** The reader of the document that an event happened in, or else of the one in view. */
function readerAt(target) {
  const inView = (article) => article.getBoundingClientRect().bottom > innerHeight / 2;
  const articles = [...document.querySelectorAll("article")];
  const article = target.closest("article") ?? articles.find(inView) ?? articles.at(-1);
  if (article && active?.article !== article) {
    active?.close();
    if (!readers.has(article)) readers.set(article, new Reader(article));
    active = readers.get(article);
  }
  return active;
}

document.addEventListener("click", (event) => readerAt(event.target)?.click(event));
document.addEventListener("input", ({ target }) => target.type === "search" && readerAt(target).cast.narrow());
onKey((event) => readerAt(event.target)?.actionFor(event));
