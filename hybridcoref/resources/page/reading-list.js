// Up to so many rows, even those that matter little are listed at once.
const SHORT_LIST = 30;

/** The list of characters, with its filter. */
class CharacterList {
  showsAll = false;
  /** What each row was last made of. */
  contents = new Map();

  constructor(section, result) {
    Object.assign(this, { section, result });
    this.filter = section.querySelector("input");
    this.list = section.querySelector("ol");
    this.more = section.querySelector(".more");
    this.rows = new Map([...section.querySelectorAll("[data-follow]")].map((row, at) => [result.figures[at], row]));
    this.draw();
  }

  /** The figure's row, as corrections have left it. */
  rowFor(figure, speeches) {
    const { number, name, aliases, chain } = figure;
    if (!this.rows.has(figure)) {
      this.rows.set(figure, element("button", { "data-c": number, "data-follow": number, "aria-pressed": false, tabindex: -1 }));
      element("li", {}, this.rows.get(figure));
    }
    const row = this.rows.get(figure);
    const notes = [figure.isGroup && "group", figure.gender, speeches && counted(speeches, "speech")].filter(Boolean).join(", ");
    const content = JSON.stringify([name, aliases, chain.length, notes]);
    if (this.contents.get(row) !== content) {
      this.contents.set(row, content);
      const noun = element("span", { class: "unseen" }, chain.length === 1 ? " mention" : " mentions");
      row.replaceChildren(
        badgeOf(figure),
        element("span", { class: "name", lang: "de" }, name),
        element("span", { class: "weight" }, grouped(chain.length), noun),
        aliases.length ? element("span", { class: "aliases", lang: "de" }, aliases.join(", ")) : "",
        notes && element("span", { class: "notes" }, notes),
      );
    }
    return row.parentElement;
  }

  draw() {
    const { roster } = this.result;
    const typed = this.filter.value.trim();
    const leading = roster.filter(isLeading);
    const isCut = !typed && !this.showsAll && roster.length > SHORT_LIST && leading.length > 0;
    this.shown = typed ? matching(roster, typed) : isCut ? leading : roster;
    const speeches = tally(this.result.speeches.map(({ speaker }) => speaker.figure));
    const items = this.shown.flatMap((figure, at) => {
      const opensRank = !typed && figure.rank !== this.shown[at - 1]?.rank;
      const title = opensRank ? [element("li", { class: "rank" }, this.result.view.ranks[figure.rank])] : [];
      return [...title, this.rowFor(figure, speeches.get(figure))];
    });
    arrange(this.list, [...items, this.more]);
    this.more.hidden = !isCut || leading.length === roster.length;
    this.more.firstChild.textContent = `Show ${grouped(roster.length - leading.length)} more`;
    this.section.querySelector(".matches").textContent = typed && `${this.shown.length} of ${grouped(roster.length)}`;
    this.enterAt(this.shown[0]);
  }

  showAll() {
    const next = this.result.roster[this.shown.length];
    this.showsAll = true;
    this.draw();
    this.focus(next);
  }

  /** Scrolls the list, and not the window, until the followed character shows. */
  press(figure) {
    this.pressed?.setAttribute("aria-pressed", false);
    if (figure && !this.rows.has(figure)) this.rowFor(figure);
    this.pressed = this.rows.get(figure);
    this.pressed?.setAttribute("aria-pressed", true);
    if (!this.pressed?.isConnected) return;
    const item = this.pressed.parentElement;
    const below = item.offsetTop - this.list.scrollTop;
    if (below < -item.offsetHeight || below > this.list.clientHeight - 30) this.list.scrollTop = item.offsetTop;
  }

  /** In a narrow window, the list lies over the text when it is called for. */
  open(isOpen) {
    this.section.classList.toggle("open", isOpen);
  }

  /** The list is one stop for the tab key, however long it is. */
  enterAt(figure) {
    this.entrance?.setAttribute("tabindex", -1);
    this.entrance = this.rows.get(figure);
    this.entrance?.setAttribute("tabindex", 0);
  }

  focus(figure) {
    this.enterAt(figure);
    this.entrance.focus();
  }

  move(from, by) {
    const next = this.shown[this.shown.findIndex((figure) => this.rows.get(figure) === from) + by];
    if (next) this.focus(next);
    else if (by < 0) this.filter.focus();
  }
}

/** As `replaceChildren`, but those that stay in their order need not be laid out again. */
function arrange(parent, children) {
  const kept = new Set(children);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

function isLeading({ rank }) {
  return rank === "main" || rank === "minor";
}

/** "muller" finds Müller, and "grossmutter" Großmutter. */
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ß", "ss");
}

/** Names before aliases, and in each a whole word before its beginning and its middle. */
function matching(figures, typed) {
  const wanted = folded(typed);
  const patterns = [` ${wanted} `, ` ${wanted}`, wanted];
  const distance = ({ name, aliases }) =>
    [name, aliases.join(" , ")]
      .map((names) => ` ${folded(names)} `)
      .flatMap((names) => patterns.map((pattern) => names.includes(pattern)))
      .indexOf(true);
  return figures
    .map((figure) => [distance(figure), figure])
    .filter(([found]) => found >= 0)
    .sort(([a], [b]) => a - b)
    .map(([, figure]) => figure);
}
