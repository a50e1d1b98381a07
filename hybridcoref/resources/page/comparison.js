
// The comparison. A place is a span that some side has as a mention; sides go by their index.

const selects = [...document.querySelectorAll(".bar select")];
const names = [...selects[0].options].map((option) => option.text);
const card = document.querySelector(".card");
const highlightCurrent = highlighter("current");
const highlightFollowed = highlighter("followed");
const ON_SHOW = "body:not(.only-differences) *, .differs";
const STACKED = matchMedia("(max-width: 40rem)");

let pair = selects.map((select) => select.selectedIndex);
let differences = [];  // in text order, the places where the pair disagrees
let chosen = null;

/** Each document with its places, and each place with every side's mention there. */
const views = [...document.querySelectorAll("article")].map((article) => {
  const data = dataOf(article);
  const places = data.places.map((words) => ({ words, mentions: [] }));
  const sides = data.sides.map((side, index) =>
    side.mentions.map(([at, entity]) => {
      const mention = { place: places[at], entity, name: side.names[entity - 1], pieces: [] };
      return (places[at].mentions[index] = mention);
    }));
  for (const piece of article.querySelectorAll(".m")) {
    sides[sideOf(piece)][piece.dataset.m].pieces.push(piece);
  }
  for (const place of places) place.sides = sides;
  return { article, places, sides, pairs: data.pairs };
});
const allPlaces = views.flatMap((view) => view.places);

function sideOf(node) {
  return names.indexOf(node.closest("[data-side]").dataset.side);
}

function shownAt(place) {
  return pair.map((side) => place.mentions[side]).filter(Boolean);
}

/** Without those in the rows that "Only passages that differ" hides. */
function placesOnShow() {
  return allPlaces.filter((place) => shownAt(place)[0]?.pieces[0].closest(".row").matches(ON_SHOW));
}

function compare() {
  const tallies = pair.map(() => ({ "=": 0, x: 0, "+": 0 }));
  for (const { sides, pairs } of views) {
    const { numbers, left, right } = pairs[pair];
    [left, right].forEach((verdicts, column) => {
      sides[pair[column]].forEach((mention, at) => {
        mention.verdict = verdicts[at];
        mention.number = column ? numbers[mention.entity - 1] : mention.entity;
        tallies[column][mention.verdict] += 1;
        for (const { dataset } of mention.pieces) {
          dataset.verdict = mention.verdict;
          if (dataset.n) dataset.n = mention.number;
        }
      });
    });
  }
  for (const cell of document.querySelectorAll("[data-side]")) {
    cell.hidden = !pair.includes(sideOf(cell));
    cell.classList.toggle("right", sideOf(cell) === pair[1]);
  }
  for (const row of document.querySelectorAll(".row.differs")) row.classList.remove("differs");
  differences = allPlaces.filter((place) => shownAt(place).some(({ verdict }) => verdict !== "="));
  for (const piece of differences.flatMap(shownAt).flatMap(({ pieces }) => pieces)) {
    piece.closest(".row").classList.add("differs");
  }
  document.querySelectorAll(".tally").forEach((output, column) => {
    const tally = tallies[column];
    output.textContent = `${tally["="]} agree, ${tally.x} in another entity, ${tally["+"]} only here`;
  });
}

function show(place, target = shownAt(place)[0].pieces[0]) {
  chosen = place;
  const mentions = shownAt(place);
  const { number } = mentions.find(({ pieces }) => pieces.includes(target));
  const chain = pair.flatMap((side) => place.sides[side]).filter((each) => each.number === number);
  highlightFollowed(chain.flatMap(({ pieces }) => pieces));
  highlightCurrent(mentions.flatMap(({ pieces }) => pieces));
  const rows = names.map((name, side) => {
    const mention = place.mentions[side];
    if (!mention) return [name, element("span", { class: "quiet" }, "no mention")];
    const shown = pair.includes(side) ? ` (${mention.number})` : "";
    return [name, element("span", { lang: "de" }, mention.name), shown];
  });
  const at = differences.indexOf(place);
  card.hidden = false;
  card.querySelector(".entry").replaceChildren(
    element("p", { class: "lemma", lang: "de" }, place.words),
    element("p", { class: "quiet" }, at < 0 ? "Both sides agree" : `Difference ${at + 1} of ${differences.length}`),
    facts(rows),
  );
  const focus = !document.activeElement.closest(".steps");
  if (STACKED.matches) showUnder(target.closest(".row"), mentions);
  else document.querySelector("main").append(card);
  reveal(target, { top: barBottom(), bottom: edgeOf(card), focus });
}

/** Where one side stands above the other, a card over the text would hide the lower one. */
function showUnder(row, mentions) {
  row.after(card);
  const tops = mentions.map(({ pieces }) => pieces[0].getBoundingClientRect().top);
  const [above, below] = [Math.min(...tops) - barBottom() - 30, card.getBoundingClientRect().bottom - innerHeight];
  if (above < 0 || below > 0) scrollBy(0, Math.min(above, Math.max(0, below + 8)));
}

function barBottom() {
  return document.querySelector(".bar").offsetHeight;
}

function step(places, by) {
  if (!places.length) return;
  let next;
  if (chosen && shownAt(chosen).some(({ pieces }) => isInWindow(pieces[0]))) {
    const from = allPlaces.indexOf(chosen);
    const ahead = new Set(by > 0 ? allPlaces.slice(from + 1) : allPlaces.slice(0, from));
    const candidates = places.filter((place) => ahead.has(place));
    next = (candidates.length ? candidates : places).at(by > 0 ? 0 : -1);
  } else {
    const pieceAt = (at) => shownAt(places[at])[0].pieces[0];
    next = places[firstInView(places.length, pieceAt, barBottom())] ?? places.at(-1);
  }
  show(next);
}

function close() {
  chosen = null;
  highlightCurrent();
  highlightFollowed();
  card.hidden = true;
}

const actions = { previous: () => step(differences, -1), next: () => step(differences, 1), close };
const keys = {
  ArrowLeft: actions.previous,
  ArrowRight: actions.next,
  k: () => step(placesOnShow(), -1),
  j: () => step(placesOnShow(), 1),
  Escape: close,
};

selects.forEach((select, column) => {
  select.disabled = false;
  select.addEventListener("change", () => {
    // To choose what the other side shows is to swap them.
    if (select.selectedIndex === pair[1 - column]) selects[1 - column].selectedIndex = pair[column];
    pair = selects.map((each) => each.selectedIndex);
    close();
    compare();
  });
});
document.querySelector(".tools input").addEventListener("change", ({ target }) => {
  document.body.classList.toggle("only-differences", target.checked);
});
document.addEventListener("click", ({ target }) => {
  const piece = target.closest(".text .m");
  if (piece && getSelection().isCollapsed) {
    const { sides } = views.find(({ article }) => article.contains(piece));
    show(sides[sideOf(piece)][piece.dataset.m].place, piece);
  }
  actions[target.closest("[data-do]")?.dataset.do]?.();
});
// A menu keeps the focus after a choice. It has ↑ and ↓ for itself, and leaves these keys to the page.
onKey(({ target, key }) => !target.matches(".scrolling") && keys[key]);

compare();
document.documentElement.classList.add("js");
