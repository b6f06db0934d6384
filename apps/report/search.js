// Asking about a word or a sum of words, and listing the nearest.
/* exported ask, drawChoices, startSearch, showFamousSum */
"use strict";

/** @typedef {{label: string, share?: number, score?: string, choose: () => void}} Choice */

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
  element("answer-note").textContent = note;
  element("answer-command").textContent = command;
  element("answer-command").hidden = !command;
  drawChoices(element("neighbours"), choices);
  events.call("answer", undefined, answer);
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

/** What answers a query in the run's folder. @param {string} query */
function commandFor(query) {
  return `vectors similar . ${query.startsWith("-") ? "-- " : ""}'${query.replaceAll("'", "'\\''")}'`;
}

/** The word that a query is, if it is no more than that. @param {Term[]} terms */
function onlyWord(terms) {
  const [{ words, sign }] = terms;
  return terms.length === 1 && words.length === 1 && sign > 0 ? words[0] : undefined;
}

/** @param {Term[]} terms */
function answerTerms(terms) {
  const query = spelledOut(
    terms.map(({ words, sign }) => ({ text: words.map(wordOf).join(" "), sign })),
  );
  const missing = terms.flatMap(({ words }) => words).find((word) => word >= heldCount);
  if (missing !== undefined) {
    const note = `The model knows ${quoted(shortened(wordOf(missing)))}, but this page had no room for its vector. In the run's folder, ask:`;
    return showAnswer(null, note, [], commandFor(query));
  }
  const listed = data.neighbours[onlyWord(terms) ?? -1];
  const neighbours = listed ?? nearestTo(terms);
  const among =
    listed || heldCount >= data.run.vocabulary_size
      ? ""
      : `, among the ${commas(heldCount)} words that this page holds`;
  const choices = neighbours.map(([word, similarity]) => ({
    label: wordOf(word),
    share: similarity,
    score: similarity.toFixed(3),
    choose: () => events.call("pick", undefined, word),
  }));
  showAnswer(
    { terms, neighbours },
    `Nearest to ${quoted(query)} after training, by cosine${among}:`,
    choices,
  );
}

/** @param {{text: string, sign: number}[]} terms @param {string} unknown */
function answerUnknown(terms, unknown) {
  const name = quoted(shortened(unknown));
  if (data.stopWords.includes(unknown.toLowerCase()))
    return showAnswer(null, `${name} has no vector, because it was left out as a stop word.`);
  const choices = nearestSpellings(unknown).map((word) => ({
    label: wordOf(word),
    choose: () => {
      const mend = (/** @type {string} */ token) => (token === unknown ? wordOf(word) : token);
      const mended = terms.map(({ text, sign }) => ({
        text: tokensOf(text).map(mend).join(" "),
        sign,
      }));
      element("query").value = spelledOut(mended);
      answerQuery();
    },
  }));
  const unnamed = data.run.vocabulary_size - data.search.words.length;
  const canBuild = data.run.ngrams > 0;
  const note = [
    unnamed > 0
      ? `${name} is unknown to the model, unless it is among the ${commas(unnamed)} rare words that this page does not name.`
      : `The model does not know ${name}: the corpus had it too seldom, or not at all.`,
    canBuild ? "It can build a vector from the word's n-grams." : "",
    unnamed > 0 || canBuild ? "The command asks the model itself, in the run's folder." : "",
    choices.length > 0 ? "Did you mean one of these?" : "",
  ];
  showAnswer(
    null,
    note.join(" "),
    choices,
    unnamed > 0 || canBuild ? commandFor(spelledOut(terms)) : "",
  );
}

function answerQuery() {
  const { value } = element("query");
  if (!value.trim())
    return showAnswer(null, "Click a word on the map, or type one, to see its nearest words.");
  const typed = parseQuery(value);
  const unknown = typed
    .flatMap(({ text }) => tokensOf(text))
    .find((one) => findWord(one) === undefined);
  if (unknown !== undefined) return answerUnknown(typed, unknown);
  const terms = typed.map(({ text, sign }) => ({
    words: tokensOf(text).map((token) => findWord(token) ?? 0),
    sign,
  }));
  if (onlyWord(terms) !== undefined) events.call("pick", undefined, onlyWord(terms));
  else answerTerms(terms);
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
  element("query").value = element("query").placeholder;
  answerQuery();
}

function startSearch() {
  const query = element("query");
  const example = famous.every((text) => findWord(text) !== undefined)
    ? famous
    : mapped.slice(0, 3).map(wordOf);
  query.placeholder = spelledOut(example.map((text, i) => ({ text, sign: i === 1 ? -1 : 1 })));
  d3.select("#words").selectAll("option").data(mapped).join("option").attr("value", wordOf);

  events.on("pick.search", (/** @type {number} */ word) => {
    query.value = wordOf(word);
    answerTerms([{ words: [word], sign: 1 }]);
  });
  // A notebook's sandbox forbids submitting a form. Enter clicks the button too.
  d3.select("#search button").on("click", (event) => {
    event.preventDefault();
    answerQuery();
  });
  query.addEventListener("input", () => query.value || answerQuery());
}
