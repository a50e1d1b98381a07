// What all pages share. Text from a document enters the page only as text nodes.

const SVG_TAGS = ["svg", "path", "g", "circle", "text", "title"];

function element(tag, attributes, ...children) {
  const made = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A description list of those rows, each a term and its content, that have content. */
function facts(rows) {
  const items = rows
    .filter(([, ...content]) => content.some(Boolean))
    .flatMap(([term, ...content]) => [element("dt", {}, term), element("dd", {}, ...content)]);
  return element("dl", {}, ...items);
}

/** `1,200`. */
const grouped = new Intl.NumberFormat("en").format;

/** `1 mention`, `1,200 mentions`. */
function counted(count, noun) {
  const plural = noun.endsWith("ch") ? "es" : "s";
  return `${grouped(count)} ${noun}${count === 1 ? "" : plural}`;
}

/** How many of `count` sorted things are before some point, given `isBefore(index)`. */
function bisect(count, isBefore) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function dataOf(article) {
  return JSON.parse(article.querySelector("script").textContent);
}

/** A class that a set of elements holds until the next set is given it. */
function highlighter(name) {
  let holders = new Set();
  return (elements = []) => {
    const before = holders;
    holders = new Set(elements);
    for (const holder of holders) if (!before.delete(holder)) holder.classList.add(name);
    for (const holder of before) holder.classList.remove(name);
  };
}

function isInWindow(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Where the window ends for the text, over which the card may lie. */
function edgeOf(card) {
  const isOverText = card.checkVisibility() && getComputedStyle(card).position === "fixed";
  return isOverText ? card.getBoundingClientRect().top : innerHeight;
}

/** Focuses it, and scrolls if it is outside the part of the window that nothing covers. */
function reveal(target, { top = 0, bottom = innerHeight, focus = true } = {}) {
  if (focus) {
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }
  const box = target.getBoundingClientRect();
  if (box.top < top + 20 || Math.min(box.bottom, box.top + 60) > bottom - 20) {
    target.scrollIntoView({ block: "center" });
    scrollBy(0, target.getBoundingClientRect().top - (top + bottom) / 2 + 20);
  }
}

/** Of elements in text order, the place of the first that is not above `top`. */
function firstInView(count, elementAt, top = 0) {
  return bisect(count, (at) => {
    // Measuring inside a batch that is out of sight would make the browser lay it out.
    const batch = elementAt(at).closest(".batch");
    const measured = batch && !isInWindow(batch) ? batch : elementAt(at);
    return measured.getBoundingClientRect().top < top;
  });
}

/** `actionFor(event)` gives a key's function, if it has one. The browser's shortcuts are left alone. */
function onKey(actionFor) {
  document.addEventListener("keydown", (event) => {
    const isUndo = event.key.toLowerCase() === "z";
    const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && !isUndo);
    const action = !isShortcut && actionFor(event);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

// In a notebook's frame, a link to a fragment would load the notebook itself.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && location.protocol === "about:") {
    event.preventDefault();
    document.getElementById(link.getAttribute("href").slice(1)).scrollIntoView();
  }
});
