// Asking about a word or a sum of words, and listing the nearest.
/* exported ask, choiceOf, onlyWord, drawChoices, startSearch, showFamousSum */
"use strict";

/** @typedef {{label: string, share?: number, score?: string, choose: () => void}} Choice */

/** How many of the model's words the page cannot even name. */
const unnamed =
  data.run.vocabulary_size - searched.length + data.run.untrained_words - data.untrained.length;
const canBuild = data.run.ngrams > 0 && ["input", "sum"].includes(setting("model.vectors"));

/** Buttons, each with a bar as long as its share. @param {Element} list @param {Choice[]} choices */
function drawChoices(list, choices) {
  const hadFocus = list.contains(document.activeElement);
  const buttons = d3
    .select(list)
    .attr("class", "choices")
    .html("")
    .selectAll("li")
    .data(choices)
    .join("li")
    .append("button")
    .style("--share", ({ share }) => `${Math.max(share ?? 0, 0) * 100}%`)
    .on("click", (_, { choose }) => choose());
  buttons
    .append("span")
    .attr("class", "word")
    .text(({ label }) => label);
  buttons.append("span").text(({ score }) => score ?? "");
  if (hadFocus) buttons.node()?.focus();
}

/** @param {Answer | null} answer @param {string} note @param {Choice[]} choices */
function showAnswer(answer, note, choices = [], command = "") {
  say("answer-note", note);
  element("answer-command").textContent = command;
  element("answer-command").hidden = !command;
  drawChoices(element("neighbours"), choices);
  showPredictions(answer?.terms ?? []);
  events.call("answer", undefined, answer);
}

/** @param {number} word @returns {Choice} */
function choiceOf(word) {
  return { label: wordOf(word), choose: () => events.call("pick", undefined, word) };
}

/** @param {string} query */
function ask(query) {
  element("query").value = query;
  answerQuery();
}

/** The query as it was understood. @param {{text: string, sign: number}[]} terms */
function spelledOut(terms) {
  return terms.map(({ text, sign }, i) => (sign < 0 ? "- " : i > 0 ? "+ " : "") + text).join(" ");
}

/** The word that a query is, if it is no more than that. @param {Term[]} terms */
function onlyWord(terms) {
  const [{ words, sign }] = terms;
  return terms.length === 1 && words.length === 1 && sign > 0 ? words[0] : undefined;
}

/** @param {Term[]} terms @param {string[]} leftOut */
function answerTerms(terms, leftOut = []) {
  const query = spelledOut(
    terms.map(({ words, sign }) => ({ text: words.map(wordOf).join(" "), sign })),
  );
  const missing = terms.flatMap(({ words }) => words).find((word) => word >= heldCount);
  if (missing !== undefined) {
    const note = `The model knows ${quoted(shortened(wordOf(missing)))}, but this page had no room for its vector. Ask:`;
    return showAnswer(null, note, [], commandFor("similar", query));
  }
  const times = d3.rollup(
    terms,
    (same) => d3.sum(same, ({ sign }) => sign),
    ({ words }) => String(words),
  );
  if ([...times.values()].every((count) => count === 0))
    return showAnswer(
      null,
      `${quoted(query)} comes to zero, which is no nearer to one word than to another.`,
    );
  if (isLine) {
    const note = "With two labels, all words lie on one line, so their cosines say nothing.";
    return showAnswer({ terms, neighbours: [] }, note);
  }
  const listed = data.neighbours[onlyWord(terms) ?? -1];
  const neighbours = listed ?? nearestTo(terms);
  const isRounded = !listed && data.search.digits === 1;
  const isPartial = !listed && heldCount < data.run.vocabulary_size;
  const choices = neighbours.map(([word, share]) => ({
    ...choiceOf(word),
    share,
    score: share.toFixed(isRounded ? 2 : 3),
  }));
  const note = [
    `${hasItems ? "Similar" : "Nearest"} to ${quoted(query)} after training, by cosine`,
    isPartial ? `, among the ${commas(heldCount)} words that this page holds` : "",
    isRounded ? ", from rounded vectors" : "",
    leftOut.length > 0 ? `, without the unknown ${quoted(shortened(leftOut.join(" ")))}` : "",
    isRounded || isPartial ? ". For the exact list, ask:" : ":",
  ].join("");
  showAnswer(
    { terms, neighbours },
    note,
    choices,
    isRounded || isPartial ? commandFor("similar", query) : "",
  );
}

/** @param {{text: string, sign: number}[]} terms @param {string} unknown */
function answerUnknown(terms, unknown) {
  const name = quoted(shortened(unknown));
  if (data.stopWords.includes(unknown.toLowerCase()))
    return showAnswer(null, `${name} has no vector, because it was left out as a stop word.`);
  if ([unknown, unknown.toLowerCase()].some((spelling) => data.untrained.includes(spelling)))
    return showAnswer(
      null,
      `${name} has no vector: it was in the corpus, but no example trained it.`,
    );
  const choices = nearestSpellings(unknown).map((word) => ({
    label: wordOf(word),
    choose: () => {
      const mend = (/** @type {string} */ token) => (token === unknown ? wordOf(word) : token);
      const mended = terms.map(({ text, sign }) => ({
        text: tokensOf(text).map(mend).join(" "),
        sign,
      }));
      ask(spelledOut(mended));
    },
  }));
  const note = [
    unnamed > 0
      ? `${name} is unknown to the model, unless it is among the ${commas(unnamed)} rare words that this page does not name.`
      : `The model does not know ${name}: the corpus had it too seldom, or not at all.`,
    canBuild ? "It can build a vector if it knows some of the word's n-grams." : "",
    unnamed > 0 || canBuild ? "The command asks the model itself." : "",
    choices.length > 0 ? "Did you mean one of these?" : "",
  ];
  showAnswer(
    null,
    note.join(" "),
    choices,
    unnamed > 0 || canBuild ? commandFor("similar", spelledOut(terms)) : "",
  );
}

/** @param {string} typed @param {number[]} named */
function showNames(typed, named) {
  const most = 20;
  const some = named.length > most ? ` These are the first ${most}:` : "";
  showAnswer(
    null,
    `${commas(named.length)} name${named.length > 1 ? "s have" : " has"} ${quoted(shortened(typed.trim()))}.${some}`,
    named.slice(0, most).map(choiceOf),
  );
}

function answerQuery() {
  const { value } = element("query");
  if (!value.trim())
    return showAnswer(null, "Click a word on the map, or type one, to see its nearest words.");
  const named = hasItems && findWord(value) === undefined ? namesWith(value) : [];
  if (named.length === 1) return events.call("pick", undefined, named[0]);
  if (named.length > 1) return showNames(value, named);
  const typed = parseQuery(value);
  const terms = [];
  const leftOut = [];
  for (const { text, sign } of typed) {
    const words = tokensOf(text).flatMap((token) => findWord(token) ?? []);
    const unknown = tokensOf(text).filter((token) => findWord(token) === undefined);
    // A sentence can do without a word, if the model surely has no vector for it either.
    if (unknown.length > 0 && (words.length === 0 || canBuild || unnamed > 0))
      return answerUnknown(typed, unknown[0]);
    terms.push({ words, sign });
    leftOut.push(...unknown);
  }
  if (onlyWord(terms) !== undefined && leftOut.length === 0)
    events.call("pick", undefined, onlyWord(terms));
  else answerTerms(terms, leftOut);
}

const famous = ["king", "man", "woman"];

/** A small map opens with the famous sum, if it comes out. */
function showFamousSum() {
  const terms = famous.map((text, i) => ({
    words: [findWord(text) ?? heldCount],
    sign: i === 1 ? -1 : 1,
  }));
  if (data.clusters || terms.some(({ words }) => words[0] >= heldCount)) return;
  if (nearestTo(terms)[0]?.[0] !== (findWord("queen") ?? -1)) return;
  ask(element("query").placeholder);
}

function startSearch() {
  const query = element("query");
  const example = famous.every((text) => findWord(text) !== undefined)
    ? famous
    : mapped.slice(0, 3).map(wordOf);
  query.placeholder = spelledOut(example.map((text, i) => ({ text, sign: i === 1 ? -1 : 1 })));
  if (hasItems) {
    query.placeholder = "any part of a name";
    say("query-label", "An item");
  } else {
    d3.select("#words").selectAll("option").data(mapped).join("option").attr("value", wordOf);
  }

  events.on("pick.search", (/** @type {number} */ word) => {
    query.value = wordOf(word);
    answerTerms([{ words: [word], sign: 1 }]);
  });
  // A notebook's sandbox forbids submitting a form. Enter clicks the button too.
  d3.select("#search button").on("click", (event) => {
    event.preventDefault();
    answerQuery();
  });
  query.addEventListener("input", () => {
    if (!query.value.trim()) return answerQuery();
    const named = hasItems ? namesWith(query.value) : [];
    if (named.length > 0) showNames(query.value, named);
  });
}
