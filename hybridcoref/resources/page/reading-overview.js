// The strip and the network after a correction, to the measures of `reading_page.py`.

const [IN_STRIP, IN_NETWORK] = [10, 12];
const [MOST_BARS, FEWEST_TOKENS] = [120, 5];
const [RADIUS, LONGEST_LINE, LINE_HEIGHT, BEND] = [92, 15, 14, 0.55];

function drawOverview(box, result) {
  const { characters } = result;
  box.hidden = !characters.length;
  drawStrip(box.querySelector(".rows"), characters.slice(0, IN_STRIP), result);
  drawNetworks(box.querySelector(".network"), characters.slice(0, IN_NETWORK), result);
}

function drawStrip(rows, figures, result) {
  const length = result.tokens.start.length;
  const bars = Math.min(MOST_BARS, 1 + Math.floor(length / FEWEST_TOKENS));
  const counts = figures.map(({ chain }) => tally(chain.map(({ first }) => Math.floor((first * bars) / length))));
  const highest = Math.max(1, ...counts.flatMap((row) => [...row.values()]));
  const width = 100 / bars;
  const bar = ([at, count]) =>
    `M${(at * width).toFixed(2)} 100v-${Math.round(100 * Math.sqrt(count / highest))}h${(0.8 * width).toFixed(2)}V100z`;
  for (const old of rows.querySelectorAll("[data-c]")) old.remove();
  rows.prepend(...figures.flatMap(({ number, name }, at) => [
    element("span", { class: "name", lang: "de", "data-c": number, "data-follow": number }, element("b", {}, number), ` ${name}`),
    element("svg", {
      class: "track", "data-c": number, "data-track": number, viewBox: "0 0 100 100",
      preserveAspectRatio: "none", role: "img", "aria-label": `Where ${name} is mentioned`,
    },
    element("path", { class: "chapters", d: rows.dataset.chapters }),
    element("path", { d: [...counts[at]].map(bar).join("") })),
  ]));
}

/** A pair is the places of two figures in the circle, as in "0 3". */
function drawNetworks(section, figures, result) {
  const pairOf = (one, other) => [one, other].sort((a, b) => a - b).join(" ");
  const units = figures.map(({ chain }) => new Set(chain.map(({ unit }) => unit)));
  const meetings = units.flatMap((own, one) =>
    units.slice(0, one).map((others, other) => [pairOf(one, other), [...own].filter((unit) => others.has(unit)).length]));
  const speeches = result.speeches
    .map((speech) => ROLES.map((kind) => figures.indexOf(speech[kind].figure)))
    .filter(([one, other]) => one >= 0 && other >= 0 && one !== other)
    .map((parties) => pairOf(...parties));
  const choices = [...section.querySelectorAll("input")];
  [new Map(meetings.filter(([, count]) => count)), tally(speeches)].forEach((weights, at) => {
    const label = choices[at].nextElementSibling;
    choices[at].hidden = label.hidden = !weights.size;
    label.nextElementSibling.replaceChildren(...graphOf(figures, weights));
  });
  const offered = choices.filter((choice) => !choice.hidden);
  section.hidden = !offered.length;
  if (offered.length === 1) offered[0].checked = true;
}

function graphOf(figures, weights) {
  const ties = [...weights].map(([pair, weight]) => [...pair.split(" ").map(Number), weight]).sort((a, b) => b[2] - a[2]);
  const angles = figures.map((_, at) => (2 * Math.PI * at) / figures.length);
  const points = angles.map((angle) => [RADIUS * Math.sin(angle), -RADIUS * Math.cos(angle)]);
  const scale = Math.max(8, ...weights.values());
  const most = Math.max(...figures.map(({ chain }) => chain.length));
  const paths = ties.map(([one, other, weight]) => {
    const bend = [0, 1].map((axis) => ((1 - BEND) * (points[one][axis] + points[other][axis])) / 2);
    return element("path", {
      class: "tie", "data-between": `${figures[one].number} ${figures[other].number}`,
      d: `M${points[one]}Q${bend} ${points[other]}`, "stroke-width": 0.4 + (7 * weight) / scale,
    }, element("title", {}, `${figures[one].name} and ${figures[other].name}: ${weight}`));
  });
  const nodes = figures.map(({ number, name, chain }, at) => {
    const own = ties.filter(([one, other]) => one === at || other === at);
    const partners = own.map(([one, other, weight]) => `${figures[one + other - at].name} ${weight}`).join(", ");
    const radius = 8 + 7 * Math.sqrt(chain.length / most);
    return element("g", {
      class: "node", "data-c": number, "data-follow": number, role: "button", tabindex: 0, transform: `translate(${points[at]})`,
    },
    element("title", {}, name, partners && `, with ${partners}`),
    element("circle", { r: radius }),
    element("text", { class: "number" }, number),
    ...labelOf(name, angles[at], radius));
  });
  return [...paths.reverse(), ...nodes];
}

function labelOf(name, angle, radius) {
  const [across, down] = [Math.sin(angle), -Math.cos(angle)];
  const isUpright = Math.abs(across) < 0.1;
  const [width, rows] = isUpright ? [Math.floor(1.5 * LONGEST_LINE), 1] : [LONGEST_LINE, 2];
  const wrapped = name.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, "gu")) ?? [];
  const lines = wrapped.slice(0, rows).map((line, row) => (row === rows - 1 && wrapped[rows] ? `${line}…` : line));
  const top = (radius + 9) * down - (LINE_HEIGHT * (lines.length - 1) * (1 - down)) / 2;
  const anchor = isUpright ? "middle" : across > 0 ? "start" : "end";
  return lines.map((line, row) =>
    element("text", { x: (radius + 5) * across, y: top + row * LINE_HEIGHT, "text-anchor": anchor }, line));
}

/** How often each value occurs. */
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
