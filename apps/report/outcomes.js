// The end of the network panel: what the output layer makes of the hidden values.
/* exported outputTexts, drawOutcomes, freshTable */
"use strict";

const targetKind = data.labels.length > 0 ? "label" : "word";

/** @type {Record<Network["objective"], {title: string, note: string, columns: string[]}>} */
const outputTexts = {
  softmax: {
    title: "3. Softmax",
    note: `${data.layers.at(-1)?.[1] === "Dense" ? `A ${targetKind}'s score is the dot product of the hidden values and its own weights, plus any bias.` : `Those values are the ${targetKind}s' scores.`} A probability is exp(score), divided by the sum of that over all ${targetKind}s.`,
    columns: ["score", "exp", "model", "corpus"],
  },
  negative_sampling: {
    title: "3. Real or noise?",
    note: "A word's score is the dot product of the hidden values and its output row. P(real) = 1 / (1 + exp(−score)) says whether it is a real target or was drawn as noise. There are several noise words for each real one, so even a likely target may stay below 50%. Real targets come first here, and then some noise.",
    columns: ["score", "P(real)", "corpus"],
  },
  hierarchical_softmax: {
    title: "3. Hierarchical softmax",
    note: "A word is a path down a tree. Each turn's probability is the sigmoid of a dot product, of the hidden values and that node's row; the word's is their product. These are the most frequent targets.",
    columns: ["turns", "model", "corpus"],
  },
  other: {
    title: "3. Output",
    note: data.type.output || "What the model gives, beside the target.",
    columns: ["", "model", "target"],
  },
};

/** @param {number} value */
function fourDigits(value) {
  return d3.format(value < 1e-3 || value >= 1e6 ? ".3e" : ".4r")(value);
}

/** Empties a table and gives it a head. @param {string} id @param {string[]} titles */
function freshTable(id, titles) {
  const table = d3.select(id).html("");
  const head = table
    .append("thead")
    .append("tr")
    .selectAll("th")
    .data(titles)
    .join("th")
    .text(String);
  return { table, head, body: table.append("tbody") };
}

/**
 * The sum or the product that gives a word's number, and then its result.
 * @param {number[]} terms
 * @param {number[]} weights
 * @param {number[]} hidden
 */
function working(terms, weights, hidden) {
  if (data.network.objective === "hierarchical_softmax")
    return [terms.map(twoPlaces).join(" × "), ""];
  if (terms.length === 0) return ["", ""];
  const products = weights.map((weight, k) => `${twoPlaces(hidden[k])} × ${twoPlaces(weight)}`);
  const parts = [
    ...(products.length > 0 ? products : [twoPlaces(terms[0])]),
    ...terms.slice(1).map(twoPlaces),
  ];
  const isPlain = parts.length === 1 && products.length === 0;
  return [
    isPlain ? "" : `${parts.join(" + ").replaceAll("+ -", "- ")} = `,
    twoPlaces(d3.sum(terms)),
  ];
}

/** @param {Pass} pass */
function drawOutcomes({ outcomes, values, expSum }) {
  const { objective } = data.network;
  const { head, body } = freshTable("#outcomes", ["", ...outputTexts[objective].columns]);
  head.attr("class", (_, i) => ["", "working", ...(expSum ? ["exp"] : []), "model", "corpus"][i]);
  const largest = [1, 2].map(
    (k) => d3.max(outcomes, (outcome) => Math.abs(Number(outcome[k]))) || 1,
  );
  // Only with negative sampling do the two columns measure different things.
  const full =
    objective === "negative_sampling" ? [1, largest[1]] : largest.map(() => Math.max(...largest));
  const formats = full.map((most) =>
    d3.format(objective === "other" ? ".4f" : most < 0.1 ? ".2%" : ".1%"),
  );
  for (const [word, model, corpus, isNoise, terms, weights] of outcomes) {
    const line = body.append("tr").datum(Math.abs(model) / full[0]);
    line
      .append("th")
      .attr("class", "word")
      .text(data.labels[word]?.name ?? data.words[word] ?? "output");
    const [steps, score] = working(terms, weights, values.at(-1) ?? []);
    // A phone has room only for the result.
    line.append("td").attr("class", "working").text(score).append("span").text(steps).lower();
    if (expSum)
      line
        .append("td")
        .attr("class", "exp")
        .text(fourDigits(Math.exp(d3.sum(terms))));
    [model, corpus].forEach((value, k) => {
      line
        .append("td")
        .attr("class", ["model", "corpus"][k])
        .classed("nothing", !value)
        .attr("title", value ?? "")
        .style("--share", Math.abs(value ?? 0) / full[k])
        .text(
          k && isNoise ? "noise" : value === null ? "" : value === 0 && k ? "0" : formats[k](value),
        );
    });
  }
  if (expSum) drawTotals(outcomes, expSum, formats[0]);
}

/** @param {Pass["outcomes"]} outcomes @param {number} expSum @param {(share: number) => string} percent */
function drawTotals(outcomes, expSum, percent) {
  const others =
    (data.labels.length || data.run.vocabulary_size + data.run.untrained_words) - outcomes.length;
  const rest = Math.max(1 - d3.sum(outcomes, ([, share]) => share), 0);
  const foot = d3.select("#outcomes").append("tfoot");
  /** @param {string} name @param {number} share */
  const add = (name, share) => {
    const line = foot.append("tr");
    line.append("th").attr("colspan", 2).text(name);
    line
      .append("td")
      .attr("class", "exp")
      .text(fourDigits(share * expSum));
    line.append("td").text(percent(share));
  };
  if (others > 0) add(`${commas(others)} more`, rest);
  add("sum", 1);
}
