// The heading and the facts of the run; and the start of everything else.
"use strict";

/** The page's fixed text, before any of the user's is put into it. */
function wordPage() {
  element("explore").classList.toggle("two-lists", data.recommendations.length > 0);
  const texts = document.createTreeWalker(element("page"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.nodeValue = worded(texts.currentNode.nodeValue ?? "");
  element("map").setAttribute(
    "aria-label",
    worded(element("map").getAttribute("aria-label") ?? ""),
  );
}

function showResult() {
  const rates = Object.entries({
    hit_rate: "what goes with it",
    similar_hit_rate: "similar items",
    popularity_hit_rate: "the best sellers",
  })
    .filter(([key]) => typeof data.run[`final_${key}`] === "number")
    .map(([key, name]) => `${d3.format(".1%")(data.run[`final_${key}`])} for ${name}`);
  const lacksRate = hasItems && rates.length === 0;
  element("result").textContent = [
    data.measures.length > 0 ? `Result: ${data.measures.join(", ")}.` : "",
    rates.length > 0 ? `Hit rate at 10, on held-out sessions: ${rates.join(", ")}.` : "",
  ]
    .join(" ")
    .trim();
  element("no-rate").hidden = !lacksRate;
  element("rate-command").textContent = commandFor("evaluate", "--sessions", "held_out.csv");
}

function showHeading() {
  const output = setting("model.output").replace("_", " ");
  const model = data.type.title + (output && ` with ${output}`);
  say("task", data.type.task);
  document.title = element("title").textContent = `${model} on ${data.corpus}`;
  const figures = d3
    .select("#figures")
    .selectAll("div")
    .data([
      ["token", data.run.tokens],
      ["word", data.run.vocabulary_size],
      ["dimension", data.dimensions],
      ["parameter", data.run.parameters],
      ["epoch", data.history.epochs.at(-1)],
    ])
    .join("div");
  figures.append("dt").text(([name, count]) => worded(name) + (count === 1 ? "" : "s"));
  figures.append("dd").text(([, count]) => commas(count));
  element("credit").textContent =
    `Made by Wordloom ${data.version}. Drawn with d3, © Mike Bostock, under the licences in this file's source.`;
}

function showFacts() {
  const { run } = data;
  element("command").textContent = repeatCommand();
  if (run.warning)
    element("warning").textContent = `Do not trust this model, because ${run.warning}.`;
  if (!run.reproducible)
    element("repeat-note").textContent =
      ", though its threads will give slightly different numbers";
  const columns = [0, 1, 2].map(() => d3.select("#facts").append("div"));
  /** @param {number} column @param {string} title @param {string[][]} rows */
  const add = (column, title, rows) => {
    if (rows.length === 0) return;
    columns[column].append("h3").text(worded(title));
    const lines = columns[column].append("table").selectAll("tr").data(rows).join("tr");
    lines.append("th").text(([name]) => name);
    lines.append("td").text(([, value]) => value);
  };
  const fates = {
    read: "read",
    stopped: "− stop words",
    filtered: "− with digits",
    too_long: "− too long",
    joined: "− joined into phrases",
    rare: "− rare",
    kept: "= kept",
  };
  add(
    0,
    "Tokens",
    Object.entries(fates).map(([key, name]) => [worded(name), commas(run.token_counts[key])]),
  );
  const sizes = [
    "sentences",
    "examples",
    "validation_examples",
    "untrained_words",
    "unlabelled_rows",
    "word_pairs",
  ].filter((key) => run[key]);
  add(0, "Trained", [
    ["on", data.engine],
    ...sizes.map((key) => [
      worded(key.replace("_", " ")) +
        (key.endsWith("examples") && Number(setting("training.subsample")) > 0
          ? ", after subsampling"
          : ""),
      commas(run[key]),
    ]),
  ]);
  add(
    0,
    "Scores",
    Object.keys(data.history.series).map((name) => [
      name,
      run[`final_${name}`]?.toFixed(4) ?? "unknown",
    ]),
  );
  Object.entries({ corpus: 1, vocabulary: 1, evaluation: 1, model: 2, training: 2 }).forEach(
    ([part, column]) => {
      const keys = Object.keys(data.settings).filter((key) => key.startsWith(`${part}.`));
      add(
        column,
        `Settings: ${part}`,
        keys.map((key) => [key.slice(part.length + 1), setting(key)]),
      );
    },
  );
}

wordPage();
showHeading();
showResult();
showFacts();
showLabels();
startMap();
startSearch();
startNetwork();
startCurves();
// The most frequent words of a large corpus, "the" and "of", have little to show.
events.call(
  "pick",
  undefined,
  mapped.find((word) => wordOf(word) === "king") ?? Math.floor(mapped.length / 25),
);
showFamousSum();
