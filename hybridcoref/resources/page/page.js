// What all pages share. Text from a document enters the page only as text nodes.

document.documentElement.classList.add("js");

function element(tag, attributes, ...children) {
  const isSvg = tag === "svg" || tag === "path";
  const made = isSvg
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

function dataOf(article) {
  return JSON.parse(article.querySelector("script").textContent);
}

/** A class that a set of elements holds until the next set is given it. */
function highlighter(name) {
  let holders = [];
  return (elements = []) => {
    for (const holder of holders) holder.classList.remove(name);
    holders = [...elements];
    for (const holder of holders) holder.classList.add(name);
  };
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
  }
}

/** Of elements in text order, the place of the first that is not above `top`. */
function firstInView(count, elementAt, top = 0) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    // Measuring inside a batch that is out of sight would make the browser lay it out.
    const batch = elementAt(middle).closest(".batch")?.getBoundingClientRect();
    const isFar = batch && (batch.bottom < top || batch.top > innerHeight);
    const box = isFar ? batch : elementAt(middle).getBoundingClientRect();
    if (box.top < top) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `actionFor(event)` gives a key's function, if it has one. Typing and shortcuts are left alone. */
function onKey(actionFor) {
  document.addEventListener("keydown", (event) => {
    const isShortcut = event.altKey || event.ctrlKey || event.metaKey;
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
