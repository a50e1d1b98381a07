// The card beside the text, with the reasons and the profile that it gives.

/** Explains the chosen mention or speech, and tells of its character. */
class Card {
  /** The folds that the reader has opened, which stay so from one mention to the next. */
  unfolded = new Set();

  constructor(box, result) {
    Object.assign(this, { box, result, profile: new Profile(result) });
  }

  show(item) {
    this.box.hidden = !item;
    if (!item) return;
    const figure = figureOf(item);
    const entry = item.isSpeech ? this.speech(item) : this.mention(item);
    this.fill(entry, figure ? this.character(figure) : []);
  }

  fill(entry, character = []) {
    this.box.hidden = false;
    this.box.querySelector(".entry").replaceChildren(...entry);
    this.box.querySelector(".character").replaceChildren(...character);
  }

  mention(mention) {
    const { figure } = mention;
    const around = this.result.speechAround(mention.first);
    const chain = this.result.localChain(mention);
    const count = `Mention ${grouped(figure.chain.indexOf(mention) + 1)} of ${grouped(figure.chain.length)}: `;
    return [
      element("p", { class: "lemma" }, ...nameOf(figure)),
      element("p", { class: "quiet" }, count, element("i", { lang: "de" }, this.result.wordsOf(mention))),
      this.track(figure, figure.chain, mention),
      ...this.reasons(mention),
      buttons([
        ["give", "Someone else…", "g"],
        ...(chain.length > 1 ? [["give-chain", "Its chain…", "G"]] : []),
        ["unmark", "Unmark", "u"],
      ]),
      ...(around ? [this.parties(around)] : []),
    ];
  }

  speech(speech) {
    const speaker = speech.speaker.figure;
    const own = this.result.speechesOf(speaker);
    return [
      element("p", { class: "lemma" }, ...(speaker ? nameOf(speaker) : ["Unknown speaker"])),
      element("p", { class: "quiet" }, `Speech ${own.indexOf(speech) + 1} of ${own.length}, ${counted(speech.words, "word")}`),
      this.track(speaker, own, speech),
      this.parties(speech),
    ];
  }

  reasons(mention) {
    const why = (...content) => element("p", { class: "why" }, ...content);
    const links = this.result.linksOf(mention);
    if (isMoved(mention) && (mention.isChosen || !links.length)) return [why("You have corrected this.")];
    if (!links.length) {
      if (mention.figure !== mention.original) return [why("You have joined its character to this one.")];
      return [why(mention === mention.figure.chain[0] ? "This is the first mention." : "No reason is recorded.")];
    }
    return links.flatMap(({ saved: link, antecedent }) => {
      const [before, after] = reasonFor(link);
      const jump = { "data-mention": antecedent.key, lang: "de", title: "Go there (a)" };
      const figures = () => [facts([
        ["Rule", link.source],
        ["Confidence", link.score.toFixed(2)],
        ["For", link.for.join("\n")],
        ["Against", link.against.join("\n") || (link.for.length ? "none" : "")],
      ])];
      return [
        why(before, element("button", jump, this.result.wordsOf(antecedent)), after, " ", certaintyOf(link)),
        this.fold("The figures", figures),
      ];
    });
  }

  parties({ speaker, addressee }) {
    const party = ({ figure, kind }) => [
      ...(figure ? linkTo(figure) : ["unknown"]),
      element("button", { "data-do": kind, class: "change", "aria-label": `Change the ${kind}`, title: `Change (${kind === "speaker" ? "s" : "S"})` }),
    ];
    return facts([["Speaker", ...party(speaker)], ["Addressee", ...party(addressee)]]);
  }

  character(figure) {
    const partners = partnersOf(figure, this.result.speeches);
    const said = this.profile.of(figure);
    const words = this.result.speechesOf(figure).reduce((sum, speech) => sum + speech.words, 0);
    const spoken = words ? `${counted(words, "word")} spoken` : "";
    return [
      ...(said.length ? [this.fold("Profile", () => this.profile.draw(said))] : []),
      ...(partners.length || words ? [this.fold("Talks with", () => [conversations(partners)], spoken)] : []),
      buttons([["join", "Same as…", "="], ["rename", "Rename…", "r"], ["drop", "No character", "x"]]),
    ];
  }

  /** Its content is made when it is first opened. */
  fold(title, content, count = "") {
    const summary = element("summary", {}, title, " ", element("span", { class: "count" }, count));
    const fold = element("details", {}, summary);
    fold.open = this.unfolded.has(title);
    if (fold.open) fold.append(...content());
    summary.addEventListener("click", () => {
      if (!fold.open && !summary.nextSibling) fold.append(...content());
      this.unfolded[fold.open ? "delete" : "add"](title);
    });
    return fold;
  }

  track(figure, items, here) {
    const length = this.result.tokens.start.length;
    const across = ({ first }) => 4 * Math.round((250 * first) / length);
    const ticks = [...new Set(items.map(across))].map((x) => `M${x} 1v-.55`);
    const box = { viewBox: "-4 0 1008 1", preserveAspectRatio: "none", "aria-hidden": true };
    return element("svg", { class: "track", "data-c": figure?.number ?? 0, "data-track": "chosen", ...box },
      element("path", { class: "ticks", d: ticks.join("") }),
      element("path", { class: "here", d: `M${across(here)} 1v-1` }));
  }
}

/** Each has a command, a label and a key. */
function buttons(commands) {
  return element("p", { class: "buttons" }, ...commands.map(([command, label, key]) =>
    element("button", { "data-do": command, title: `Key: ${key}` }, label)));
}

function badgeOf({ number }) {
  return element("b", { class: "badge", "data-c": number }, number);
}

function nameOf(figure) {
  return [badgeOf(figure), " ", element("span", { lang: "de" }, figure.name)];
}

function linkTo(figure) {
  return [badgeOf(figure), " ", element("button", { "data-party": figure.number, lang: "de" }, figure.name)];
}

/** Everyone that it talks with, the closest first, each with the speeches `to` and `from` them. */
function partnersOf(figure, speeches) {
  const partners = new Map();
  for (const speech of speeches) {
    const [speaker, addressee] = ROLES.map((kind) => speech[kind].figure);
    const [partner, way] = speaker === figure ? [addressee, "to"] : [addressee === figure && speaker, "from"];
    if (!partner || partner === figure) continue;
    if (!partners.has(partner)) partners.set(partner, { partner, to: [], from: [] });
    partners.get(partner)[way].push(speech);
  }
  const total = ({ to, from }) => to.length + from.length;
  return [...partners.values()].sort((a, b) => total(b) - total(a));
}

function conversations(partners) {
  if (!partners.length) return element("p", { class: "quiet" }, "No addressee is known.");
  const cell = (speeches) => {
    if (!speeches.length) return element("td", {}, "–");
    const words = speeches.reduce((sum, speech) => sum + speech.words, 0);
    const starts = speeches.map(({ start }) => start).join(" ");
    const button = element("button", { "data-speeches": starts, title: "Go to the next of these" }, speeches.length);
    return element("td", {}, button, " ", element("span", { class: "count" }, `(${grouped(words)})`));
  };
  const head = ["Speeches (words)", "to", "from"].map((title) => element("th", { scope: "col" }, title));
  const rows = partners.map(({ partner, to, from }) =>
    element("tr", {}, element("th", { scope: "row" }, ...linkTo(partner)), cell(to), cell(from)));
  return element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...rows));
}

// A link's reasons in a reader's words. In a phrase, * stands for the mention that it is linked to.

const REASONS = [
  [["cast"], "The cast, or the text’s own list of speakers, says that it is the same as *."],
  [["a main name", "full-name"], "It is the same name as *."],
  [["partial-name"], "It shares a part of its name with *."],
  [["nickname"], "It is a pet form of the same name as *."],
  [["one speaker's ich", "given-speaker", "same-speaker", "same-heading"], "It is the same speaker as *."],
  [["same-voice", "same-group"], "The same voice has said * before."],
  [["named-speaker"], "The text names * as the one who speaks."],
  [["speaker"], "It is the turn of * to speak."],
  [["named-addressee", "addressee", "vocative", "called-by-noun"], "The one who is spoken to is *."],
  [["reflexive", "reflexive-fallback"], "It refers back to the subject, *."],
  [["relative"], "It opens a clause about *."],
  [["apposition"], "It stands beside * and says who that is."],
  [["predicate-noun"], "The sentence says that this is what * is."],
  [["head-match", "noun-as-name", "same-owner", "same-thing", "general-noun", "definite-family-word"], "It repeats the noun of *."],
  [["compound-head", "modifier-match"], "It shares a word with *."],
  [["synonym", "the-animal"], "It is another word for *."],
  [["coordinated-group"], "It follows the same pair as *."],
  [["the-firm", "description"], "It describes *, named just before."],
  [["pronoun"], "It takes up *, which agrees with it and is in the foreground."],
  // The stage over a whole book weighs a chain against a character, and links it to any mention of that.
  [["the same name"], "It is the same as *, since this character has that name throughout the book."],
  [["a part of the name"], "It is the same as *, since it goes by a part of this character’s name."],
  [["the same noun"], "It is the same as *, since the book often uses that noun for this character."],
  [["this speaker's word for them"], "It is the same as *, since the speaker calls this character so elsewhere."],
  [["on stage"], "It is the same as *, who is present in this scene."],
];
const REASON_FOR = new Map(REASONS.flatMap(([rules, phrase]) => rules.map((rule) => [rule, phrase])));

const VETOES = [
  [/^veto agreement/, "gender or number differ"],
  [/^veto binding/, "the grammar suggests two people"],
  [/^veto animacy/, "one seems to be a thing"],
  [/^veto other-name/, "the names differ"],
  [/^veto contrast/, "the text sets the two apart"],
];
const DISSENTS = [
  [/chose another/, "the rules chose someone else"],
  [/^(c2f|incremental) \d/, "a neural model chose otherwise"],
];

const CERTAINTIES = [[0.97, "Almost certain"], [0.85, "Likely"], [0.6, "Fairly likely"], [-Infinity, "Doubtful"]];

/** The words before and after the antecedent. */
function reasonFor(link) {
  const rules = [link.source, ...link.for.map((support) => support.replace(/^sieves \((.*)\)$/, "$1"))];
  const phrase = rules.map((rule) => REASON_FOR.get(rule)).find(Boolean);
  if (phrase) return phrase.split("*");
  const isFromModel = link.for.length || link.against.length || ["c2f", "incremental", "merger", "whole book"].includes(link.source);
  return [isFromModel ? "From the context, it is the same as " : `The rule “${link.source}” joins it to `, "."];
}

/** As in "Likely, although the names differ." */
function certaintyOf(link) {
  const [, certainty] = CERTAINTIES.find(([least]) => link.score >= least);
  const worthSaying = certainty === CERTAINTIES[0][1] ? VETOES : [...VETOES, ...DISSENTS];
  const doubts = worthSaying.filter(([pattern]) => link.against.some((each) => pattern.test(each)));
  if (!doubts.length) return `${certainty}.`;
  const list = new Intl.ListFormat("en").format(doubts.map(([, doubt]) => doubt));
  return `${certainty}${certainty === "Doubtful" ? ":" : ", although"} ${list}.`;
}

const ROLE_TITLES = { agent: "Does", patient: "Undergoes", possession: "Owns", attribute: "Is called" };
const WORDS_AT_FIRST = 10;

/** What a character does, undergoes, owns and is called. It goes by the mentions, and so follows corrections. */
class Profile {
  /** The roles that show all their words, and the word that shows its passages. */
  whole = new Set();
  opened = null;

  constructor(result) {
    this.result = result;
    this.predications = result.view.predications.map(([mention, role, lemma, token]) =>
      ({ mention: result.savedMentions[mention], role, lemma, token }));
  }

  /** Two mentions may be the subject of one verb, as in "ihr Bruder Veit kam". */
  of(figure) {
    const own = this.predications.filter(({ mention }) => mention.figure === figure);
    return [...new Map(own.map((each) => [each.token, each])).values()];
  }

  draw(predications) {
    const byRole = Map.groupBy(predications, ({ role }) => role);
    return Object.keys(ROLE_TITLES).filter((role) => byRole.has(role)).map((role) => this.row(role, byRole.get(role)));
  }

  row(role, predications) {
    const words = [...Map.groupBy(predications, ({ lemma }) => lemma)].sort((a, b) => b[1].length - a[1].length);
    const shown = this.whole.has(role) ? words : words.slice(0, WORDS_AT_FIRST);
    const row = element("div", { class: "profile" }, element("b", {}, ROLE_TITLES[role]), " ");
    const button = (at, attributes, content, change) => {
      const made = element("button", attributes, ...content);
      made.addEventListener("click", () => {
        change();
        const redrawn = this.row(role, predications);
        row.replaceWith(redrawn);
        redrawn.querySelectorAll("button")[at].focus();
      });
      return made;
    };
    const isOpen = (lemma) => this.opened === `${role} ${lemma}`;
    shown.forEach(([lemma, uses], at) => {
      const count = uses.length > 1 ? [element("span", { class: "count" }, `\xa0${uses.length}`)] : [];
      const toggle = () => (this.opened = isOpen(lemma) ? null : `${role} ${lemma}`);
      row.append(button(at, { lang: "de", "aria-expanded": isOpen(lemma) }, [lemma, ...count], toggle), " ");
    });
    if (shown.length < words.length) {
      row.append(button(shown.length, { class: "count" }, [`${words.length - shown.length} more`], () => this.whole.add(role)));
    }
    const [, uses] = shown.find(([lemma]) => isOpen(lemma)) ?? [];
    if (uses) row.append(element("ul", { class: "passages" }, ...uses.map((use) => this.passage(use))));
    return row;
  }

  passage({ mention, token }) {
    return element("li", {}, element("button", { "data-mention": mention.key }, excerpt(this.result, token, token, 7)));
  }
}
