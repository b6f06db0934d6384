// Front ends agree: on the laws' generated cases, every number and answer on the page is the library's.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { page, run, testReport } from "./driver.js";

const oracle = (...args) => JSON.parse(run("browser_oracle", ...args));

function assertNear(shown, real, digits, what) {
  const slack = 0.51 * 10 ** -digits + 2e-5 * Math.abs(real);
  assert.ok(Math.abs(shown - real) <= slack, `${what}: the page has ${shown}, the library ${real}`);
}

/** What the library answers to each query; an error has no list. */
function answers(folder, command, queries) {
  const args = [command, folder, "--json", "--top", "1000"];
  const { stdout } = spawnSync("vectors", args, { input: queries.join("\n"), encoding: "utf8" });
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Ties may come in any order, so each word must have its own score, and each place too. */
function assertRanking(shown, real, digits, what) {
  assert.equal(shown.length, Math.min(real.length, 10), what);
  shown.forEach(([word, score], place) => {
    assertNear(score, real[place][1], digits, `${what}, place ${place}`);
    assertNear(score, new Map(real).get(word), digits, `${what}, ${word}`);
  });
}

/** Types each query, and reads the page as its user would. */
const seenAfter = (queries) =>
  page.evaluate((all) => {
    const each = (selector, read, root = document) =>
      [...root.querySelectorAll(selector)].map(read);
    const number = ({ textContent: text }) =>
      parseFloat(text.split("=").at(-1)) / (text.endsWith("%") ? 100 : 1);
    const list = (id) =>
      each(`#${id} button`, ({ children }) => [children[0].textContent, number(children[1])]);
    return all.map((query) => {
      document.getElementById("query").value = query;
      document.querySelector("#search button").click();
      return {
        note: document.getElementById("answer-note").textContent,
        neighbours: list("neighbours"),
        recommendations: document.querySelector(
          "#together[hidden], #together-command:not([hidden])",
        )
          ? null
          : list("recommendations"),
        given: document.getElementById("pass-note").textContent,
        rows: each("#lookup .lit", (line) => [
          line.firstChild.textContent,
          each(".value", number, line),
        ]),
        stages: each("#stages li", (item) => [item.__data__.stage, each("b", number, item)]),
        outcomes: each("#outcomes tbody tr", (line) => ({
          name: line.firstChild.textContent,
          score: number(line.querySelector(".working")),
          exp: each(".exp", number, line)[0],
          model: Number(line.querySelector(".model").title),
        })),
        total: each("#outcomes tfoot .exp", number).at(-1),
      };
    });
  }, queries);

function checkAnswers(folder, data, words, queries, seen) {
  const similar = answers(folder, "similar", queries);
  const predicted =
    data.recommendations.length + data.labels.length > 0 ? answers(folder, "predict", queries) : [];
  queries.forEach((query, i) => {
    const isAnswered = /^(Nearest|Similar) to/.test(seen[i].note);
    // For anything else, the page may instead say what it cannot do.
    assert.ok(
      isAnswered || !words.includes(query) || data.labels.length === 2,
      `${query}: ${seen[i].note}`,
    );
    // Only the page finds an item by a part of its name.
    if (!isAnswered || (seen[i].note.startsWith("Similar") && !similar[i].neighbours)) return;
    assert.ok(similar[i].neighbours, `only the page answers ${query}`);
    assertRanking(seen[i].neighbours, similar[i].neighbours.map(Object.values), 3, query);
    // A typed phrase would be cut into tokens again.
    if (
      seen[i].recommendations &&
      (data.labels.length === 0 || (words.includes(query) && /^\p{L}+$/u.test(query)))
    )
      assertRanking(seen[i].recommendations, predicted[i].predictions.map(Object.values), 4, query);
  });
}

function checkPass(folder, data, tables, word, inputs, seen) {
  const steps = oracle("pass", folder, ...inputs);
  const { stages, objective } = data.network;
  const rowOf = ({ shape, values }, row) =>
    values.slice(row * shape.at(-1), (row + 1) * shape.at(-1));
  const weightOf = (layer) =>
    Object.entries(tables.weights).find(
      ([name]) => name.startsWith(`${layer}/`) && !/bias$|counts$/.test(name),
    )[1];

  const table = weightOf(stages.find(({ kind }) => kind === "rows").layer);
  for (const row of tables.bags[word])
    assert.ok(
      seen.rows.some(([name]) => name === tables.rows[row]),
      `${word} lacks ${tables.rows[row]}`,
    );
  // With model.vectors=output, the model file has no names for its n-grams.
  for (const [name, values] of seen.rows.filter(
    ([one]) => tables.rows.includes(one) || one[0] !== "[",
  )) {
    const rows = [0, 1].map((block) =>
      rowOf(table, tables.rows.indexOf(name) + block * tables.rows.length),
    );
    assert.ok(
      rows.some((row) => values.every((value, k) => Math.abs(value - row[k]) < 0.0051)),
      name,
    );
  }

  // A layer's last stage is its output. Of a sequence, that of the last word is shown.
  const { shape, values: hots } = Object.values(steps)[0];
  const lastWord = Math.floor(hots.findLastIndex(Boolean) / shape.at(-1));
  for (const [layer, values] of new Map(
    seen.stages.map(([stage, shown]) => [stage.layer, shown]),
  )) {
    const all = steps[layer].values;
    const isSequence = stages.some((stage) => stage.layer === layer && stage.isSequence);
    const real = all.slice(isSequence ? (lastWord * all.length) / shape[1] : 0);
    values.forEach((value, k) => assertNear(value, real[k], 2, `${word}: ${layer}[${k}]`));
  }

  const output = Object.values(steps).at(-1).values;
  const hidden = steps[stages.at(-1).layer].values;
  // `vectors predict` leaves out the query's own words.
  const [byTree] =
    objective === "hierarchical_softmax"
      ? [JSON.parse(run("vectors", "predict", folder, "--json", "--top", "1000", "--", ...inputs))]
      : [];
  for (const { name, score, exp, model } of seen.outcomes) {
    const target = tables.targets.indexOf(name);
    const what = `${word} -> ${name}`;
    if (objective === "other") assertNear(model, output[0], 5, what);
    if (objective === "softmax") {
      assertNear(model, output[target], 5, what);
      assertNear(exp / seen.total / output[target], 1, 2, what);
      assertNear(score, Math.log(exp), 1.9, what);
    }
    if (objective === "negative_sampling") {
      const real = rowOf(weightOf("output"), target).reduce(
        (sum, value, k) => sum + value * hidden[k],
        0,
      );
      assertNear(score, real, 2, what);
      assertNear(model, 1 / (1 + Math.exp(-real)), 5, what);
    }
    const real = byTree?.predictions.find((one) => one.word === name);
    if (real) assertNear(model, real.probability, 5, what);
  }
}

async function checkRun(folder, data) {
  const summary = JSON.parse(readFileSync(join(folder, "run.json"), "utf8"));
  const figures = (await page.locator("#figures dd").allTextContents()).map((text) =>
    Number(text.replaceAll(",", "")),
  );
  const epochs = readFileSync(join(folder, "history.csv"), "utf8").trim().split("\n").length - 1;
  const { dimensions } = JSON.parse(run("vectors", "info", folder, "--json"));
  assert.deepEqual(figures, [
    summary.tokens,
    summary.vocabulary_size,
    dimensions,
    summary.parameters,
    epochs,
  ]);
  assertNear(
    Number((await page.textContent(".legend li")).split(" ")[1]),
    summary.final_loss,
    3.9,
    "loss",
  );
  for (const [i, { name }] of data.labels.entries()) {
    const shown = await page
      .locator(`#label-lists > div:nth-child(${i + 1}) button`)
      .evaluateAll((all) =>
        all.map(({ children }) => [
          children[0].textContent,
          parseFloat(children[1].textContent) / 100,
        ]),
      );
    // A phrase is typed with spaces.
    const real = answers(
      folder,
      "predict",
      shown.map(([word]) => word.replaceAll("_", " ")),
    );
    shown.forEach(
      ([word, share], k) =>
        word.includes("_") ||
        assertNear(
          share,
          real[k].predictions.find(({ label }) => label === name).probability,
          2.9,
          word,
        ),
    );
  }
  assert.doesNotMatch(await page.innerText("body"), /NaN|undefined/);
  if (data.settings["corpus.tokenizer"] === '"items"')
    assert.doesNotMatch(await page.innerText("#explore"), /\b(word|sentence)s?\b/);
}

const first = Number(process.env.WORDLOOM_SEED ?? 1);
for (let seed = first; seed < first + Number(process.env.WORDLOOM_SEEDS ?? 30); ++seed) {
  const train = (folder) => {
    writeFileSync(`${folder}.json`, run("browser_oracle", "case", seed, folder));
    run("train", "--quiet", "--out", folder, "--config", `${folder}.json`);
  };
  testReport(`the page equals the library, with WORDLOOM_SEED=${seed}`, train, async (folder) => {
    const data = JSON.parse(await page.textContent("#data"));
    const mapped = data.words.slice(0, data.counts.length);
    const words = mapped.filter((_, i) => i % Math.ceil(mapped.length / 8) === 0);
    const [a, b, c] = words;
    const queries = [
      ...words,
      `${a} ${b}`,
      `${a} - ${b} + ${c}`,
      `${b} + ${c} =`,
      `${a} - ${a}`,
      `The ${b} of ${c}.`,
      `zzz ${a} ${b}`,
      "WALKS",
      "New York",
      "walkish",
    ];
    const seen = await seenAfter(queries);
    checkAnswers(folder, data, words, queries, seen);

    const tables = oracle("tables", folder);
    words.forEach((word, i) => {
      const inputs = data.network.passes[mapped.indexOf(word)][0].map((one) => data.words[one]);
      assert.equal(inputs.length > 0, seen[i].given.startsWith("The trained network is given"));
      if (inputs.length > 0) checkPass(folder, data, tables, word, inputs, seen[i]);
    });
    await checkRun(folder, data);
  });
}
