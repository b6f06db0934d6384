// Asking about a word or a sum of words, and listing the nearest.
/* exported startSearch */
"use strict";

/**
 * Reads "king - man + woman". As in `vectors similar`, a whole word wins over a sum.
 * @param {string} query
 * @returns {Answer["terms"] | string} The terms, or the first word that is not on the map.
 */
function parseQuery(query) {
  /** @param {string} text */
  const find = (text) => {
    const typed = text.trim().normalize();
    const spellings = [typed, typed.toLowerCase().replaceAll("’", "'").replace(/\s+/g, "_")];
    return spellings
      .map((spelling) => data.words.indexOf(spelling))
      .find((word) => word >= 0 && word < mapped.length);
  };
  /** @param {string} text @param {number} sign @param {RegExp[]} splitters @returns {Answer["terms"] | string} */
  const parse = (text, sign, [splitter, ...finer]) => {
    const word = find(text);
    if (word !== undefined) return [{ word, sign }];
    if (!splitter) return text.trim();
    const terms = [];
    const parts = text.split(splitter);
    for (let i = 0; i < parts.length; i += 2) {
      if (!parts[i].trim()) continue;
      const found = parse(parts[i], i === 0 ? sign : parts[i - 1] === "+" ? 1 : -1, finer);
      if (typeof found === "string") return found;
      terms.push(...found);
    }
    return terms.length > 0 ? terms : text.trim();
  };
  return parse(query, 1, [/(?:^|\s)([+−-])/, /([+−-])/]);
}

/**
 * The words on the map that are nearest to a sum of unit vectors, without the sum's own.
 * @param {Answer["terms"]} terms
 * @returns {Neighbour[]}
 */
function nearestToSum(terms) {
  const values = floats(data.vectors);
  /** @param {number[]} vector */
  const unit = (vector) => {
    const length = Math.hypot(...vector) || 1;
    return vector.map((value) => value / length);
  };
  const rows = mapped.map((word) =>
    unit([...values.subarray(word * data.dimensions, (word + 1) * data.dimensions)]),
  );
  const sum = unit(rows[0].map((_, k) => d3.sum(terms, ({ word, sign }) => sign * rows[word][k])));
  return mapped
    .filter((word) => terms.every((term) => term.word !== word))
    .map(
      (word) => /** @type {Neighbour} */ ([word, d3.sum(sum, (value, k) => value * rows[word][k])]),
    )
    .sort((a, b) => b[1] - a[1])
    .slice(0, 10);
}

function startSearch() {
  const query = element("query");
  const example = ["king", "man", "woman"].every((word) => typeof parseQuery(word) !== "string")
    ? "king - man + woman"
    : mapped
        .slice(0, 3)
        .map((word, i) => ["", " - ", " + "][i] + data.words[word])
        .join("");
  query.placeholder = example;
  d3.select("#words")
    .selectAll("option")
    .data(mapped)
    .join("option")
    .attr("value", (word) => data.words[word]);

  /** @param {Answer | null} answer @param {string} note */
  const show = (answer, note) => {
    const hadFocus = element("neighbours").contains(document.activeElement);
    element("answer-note").textContent = note;
    const buttons = d3
      .select("#neighbours")
      .html("")
      .selectAll("li")
      .data(answer?.neighbours ?? [])
      .join("li")
      .append("button")
      .property("disabled", ([word]) => word >= mapped.length)
      .attr("title", ([word]) => (word >= mapped.length ? "Too rare for the map" : null))
      .style("--share", ([, similarity]) => `${Math.max(similarity, 0) * 100}%`)
      .on("click", ([word]) => events.call("pick", undefined, word));
    buttons
      .append("span")
      .attr("class", "word")
      .text(([word]) => data.words[word]);
    buttons.append("span").text(([, similarity]) => similarity.toFixed(3));
    if (hadFocus) buttons.filter(":enabled").node()?.focus();
    events.call("answer", undefined, answer);
  };
  const ask = () => {
    if (!query.value.trim())
      return show(null, "Click a word on the map, or type one, to see its nearest words.");
    const terms = parseQuery(query.value);
    if (typeof terms === "string") return show(null, `${quoted(terms)} is not on the map.`);
    if (terms.length === 1 && terms[0].sign > 0)
      return events.call("pick", undefined, terms[0].word);
    const among = mapped.length < data.run.vocabulary_size ? ", among the words on the map" : "";
    show({ terms, neighbours: nearestToSum(terms) }, `Nearest to the sum, by cosine${among}:`);
  };

  events.on("pick.search", (/** @type {number} */ word) => {
    query.value = data.words[word];
    show(
      { terms: [{ word, sign: 1 }], neighbours: data.neighbours[word] },
      `Nearest to ${quoted(data.words[word])} after training, by cosine:`,
    );
  });
  element("search").addEventListener("submit", (event) => {
    event.preventDefault();
    ask();
  });
  query.addEventListener("input", () => query.value || ask());
}
