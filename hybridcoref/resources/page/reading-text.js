// The text in the page, and the place in it that the address names.

const BLANK = /[\s\x85]/;

/** The text in the page: which elements show a mention or speech, and where an offset lies. */
class TextView {
  itemOf = new Map();

  constructor(box, result) {
    Object.assign(this, { box, result });
    this.blocks = [...box.querySelectorAll(":is(p, h2, h3)[id]")];
    this.starts = this.blocks.map((block) => Number(block.id.split("-")[1]));
    for (const piece of box.querySelectorAll(".m, .q")) {
      this.attach(piece, result.savedMentions[piece.dataset.m] ?? result.speeches[piece.dataset.q]);
    }
  }

  attach(piece, item) {
    item.pieces.push(piece);
    this.itemOf.set(piece, item);
    Object.assign(item, { shownNumber: item.original?.number, shownName: item.original?.name });
  }

  /** Shows the result as it is now. Only what has changed is touched, for a novel has many elements. */
  update() {
    for (const mention of this.result.references.values()) {
      if (mention.speech) continue;
      if (mention.figure && !mention.pieces.length) this.wrap(mention);
      const { number, name } = mention.figure ?? {};
      if (mention.shownNumber === number && mention.shownName === name) continue;
      Object.assign(mention, { shownNumber: number, shownName: name });
      for (const piece of mention.pieces) {
        piece.classList.toggle("m", Boolean(number));
        setAttributes(piece, { "data-c": number, title: name, ...(piece.dataset.n && number && { "data-n": number }) });
      }
    }
    for (const { speaker, addressee, pieces } of this.result.speeches) {
      const parties = (speaker.figure?.name ?? "unknown speaker") + (addressee.figure ? ` to ${addressee.figure.name}` : "");
      for (const piece of pieces.filter(({ title }) => title !== parties)) {
        setAttributes(piece, { title: parties, ...(piece.dataset.parties && { "data-parties": parties }) });
      }
    }
  }

  /** Gives a newly marked mention its elements, around all that it covers in full. */
  wrap(mention) {
    const [opening, closing] = [mention.start, mention.end - 1].map((offset) => this.rangeAt(offset));
    const isOneNode = opening.startContainer === closing.endContainer;
    closing.endContainer.splitText(closing.endOffset);
    const first = opening.startContainer.splitText(opening.startOffset);
    const last = isOneNode ? first : closing.endContainer;
    const blocks = this.blocks.slice(this.blockAt(mention.start), this.blockAt(mention.end - 1) + 1);
    for (const node of blocks.flatMap((block) => [...textNodes(block)])) if (!node.data) node.remove();
    const nodes = blocks.flatMap((block) => [...textNodes(block)]);
    const covered = new Set(nodes.slice(nodes.indexOf(first), nodes.indexOf(last) + 1));
    const isWhole = (node) => !blocks.includes(node) && [...textNodes(node)].every((each) => covered.has(each));
    const outermost = (node) => (isWhole(node.parentNode) ? outermost(node.parentNode) : node);
    for (const node of new Set([...covered].map(outermost))) {
      if (node.previousSibling !== mention.pieces.at(-1)) {
        this.attach(element("span", { class: mention.first < mention.last ? "wide" : "" }), mention);
        node.before(mention.pieces.at(-1));
      }
      mention.pieces.at(-1).append(node);
    }
    mention.pieces.at(-1).dataset.n = mention.figure.number;
  }

  /** The first and last token that the reader has selected, without marks at either end, or null. */
  get selectedWords() {
    const selection = getSelection();
    const range = !selection.isCollapsed && selection.getRangeAt(0);
    if (!range || !this.box.contains(range.commonAncestorContainer)) return null;
    const blocks = this.blocks.filter((block) => range.intersectsNode(block));
    if (!blocks.length) return null;
    const { result } = this;
    let first = result.tokenAt(this.offsetAt(blocks[0], range.startContainer, range.startOffset));
    const end = this.offsetAt(blocks.at(-1), range.endContainer, range.endOffset);
    let last = bisect(result.tokens.start.length, (token) => result.tokens.start[token] < end) - 1;
    while (first <= last && !isWord(result.tokenText(first))) first += 1;
    while (first <= last && !isWord(result.tokenText(last))) last -= 1;
    return first <= last ? [first, last] : null;
  }

  /** The offset after the last character of a block that stands before a point. */
  offsetAt(block, node, index) {
    const before = new Range();
    before.selectNodeContents(block);
    if (before.comparePoint(node, index) <= 0) before.setEnd(node, index);
    let offset = this.starts[this.blocks.indexOf(block)];
    for (let left = countVisible([...before.toString()]); left > 0; offset += 1) {
      if (!BLANK.test(this.result.codePoints[offset])) left -= 1;
    }
    return offset;
  }

  /** The offset of the first word in the window, or null while the reader is above the text. */
  get position() {
    const { blocks, starts, result } = this;
    const at = firstInView(blocks.length, (each) => blocks[each]) - 1;
    if (at < 0) return null;
    const [first, stop] = [starts[at], starts[at + 1] ?? Infinity].map((offset) => result.tokenAt(offset));
    const isAbove = (each) => this.boxAt(result.tokens.start[first + each]).top < 0;
    return result.tokens.start[first + bisect(stop - first, isAbove)] ?? starts[at];
  }

  scrollTo(offset) {
    const block = this.blocks[this.blockAt(offset)];
    if (!block) return;
    block.scrollIntoView();
    scrollBy(0, this.boxAt(offset).top - 4);
  }

  /** The first item in the window or after it; going back, the last one before it. */
  nearest(items, by = 1) {
    const position = this.position ?? 0;
    const at = bisect(items.length, (each) => items[each].start < position);
    return (by < 0 ? items[at - 1] : items[at]) ?? items.at(-1);
  }

  blockAt(offset) {
    return Math.max(0, bisect(this.starts.length, (at) => this.starts[at] <= offset) - 1);
  }

  boxAt(offset) {
    return this.rangeAt(offset).getBoundingClientRect();
  }

  /** The character at an offset. Blanks are not counted, since a browser changes line ends. */
  rangeAt(offset) {
    const at = this.blockAt(offset);
    let before = countVisible(this.result.codePoints.slice(this.starts[at], offset));
    const range = new Range();
    range.selectNodeContents(this.blocks[at]);
    for (const node of textNodes(this.blocks[at])) {
      let index = 0;
      for (const character of node.data) {
        if (!BLANK.test(character) && before-- === 0) {
          range.setStart(node, index);
          range.setEnd(node, index + character.length);
          return range;
        }
        index += character.length;
      }
    }
    return range;
  }
}

/** One without a value is removed. */
function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
}

function countVisible(characters) {
  return characters.filter((character) => !BLANK.test(character)).length;
}

function* textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) yield walker.currentNode;
}

/**
 * Keeps the reader's place in the page's address, as in `#at=5120&follow=Anna&mention=5170-5173`,
 * so that a reload, Back and a link that was sent lead to it. Places are offsets in the text.
 */
class Address {
  // A notebook's frame has no address of its own.
  static exists = location.protocol !== "about:";

  /** `describe()` gives the place as parameters, and `restore(parameters)` goes there. */
  constructor(describe, restore) {
    Object.assign(this, { describe, restore });
    if (!Address.exists) return;
    addEventListener("scroll", () => this.updateSoon());
    addEventListener("popstate", () => this.follow());
    history.scrollRestoration = "manual";
  }

  get current() {
    const given = Object.entries(this.describe()).filter(([, value]) => value !== undefined && value !== null);
    return given.length ? `#${new URLSearchParams(given)}` : location.href.split("#")[0];
  }

  follow() {
    const fragment = location.hash.slice(1);
    const anchor = document.getElementById(fragment);
    if (anchor) anchor.scrollIntoView();
    else this.restore(Object.fromEntries(new URLSearchParams(fragment)));
    this.updateSoon();
  }

  update() {
    if (Address.exists) history.replaceState(null, "", this.current);
  }

  /** Browsers allow only a few changes a second. */
  updateSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.update(), 120);
  }

  /** Runs `move`. If that leads to another passage or character, Back returns from there. */
  visit(move) {
    const [before, from] = [this.describe(), this.current];
    move();
    const after = this.describe();
    if (Address.exists && ["document", "at", "follow"].some((key) => before[key] !== after[key])) {
      history.replaceState(null, "", from);
      history.pushState(null, "", this.current);
    }
  }
}
