// What report.html shows of small models.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import {
  ask,
  assertLabelsApart,
  assertNeighbours,
  config,
  corpus,
  dots,
  page,
  run,
  settings,
  testReport,
  texts,
} from "./driver.js";

testReport(
  "the royal family's report agrees with the programs",
  config("royal_family"),
  async (folder) => {
    assert.equal((await texts("#map .labels text")).length, 21);
    await assertLabelsApart();
    const trained = await dots();
    await page.locator("#epoch").press("Home");
    assert.deepEqual(await texts("#epoch-label"), ["epoch 0"]);
    assert.notDeepEqual(await dots(), trained);
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("epoch").value > 2);
    await page.locator("#epoch").press("End");
    assert.deepEqual(await dots(), trained);

    await page.locator("#map circle", { hasText: /^queen$/ }).click();
    await assertNeighbours(folder, "queen");
    assert.deepEqual(await texts("#lookup .lit th"), ["queen"]);
    const words = await texts("#outcomes .word");
    const predicted = JSON.parse(run("browser_oracle", "pass", folder, "queen")).output.values;
    const column = (name) =>
      page.$$eval(`#outcomes td.${name}`, (cells) => cells.map((cell) => Number(cell.title)));
    const shown = await column("model");
    assert.equal(shown.length, 21);
    shown.forEach((probability, i) => assert.ok(Math.abs(probability - predicted[i]) < 2e-6));
    // Counted in the twelve sentences: of the nine words near "queen", two are "king".
    assert.equal((await column("corpus"))[words.indexOf("king")], 0.2222);

    await ask("King - man + woman");
    await assertNeighbours(folder, "king - man + woman");
    assert.equal(await page.locator("#map .arrows .step").count(), 2);
    await ask("The");
    assert.match(await page.textContent("#answer-note"), /stop word/);
    for (const query of [
      "king queen",
      "The king, and the queen.",
      "prince boy - strong man + woman",
    ]) {
      await ask(query);
      await assertNeighbours(folder, query);
    }
    await ask("king - dragon");
    assert.match(await page.textContent("#answer-note"), /does not know.*dragon/);

    assert.deepEqual(await texts(".legend .level"), [
      "uniform guess 3.0445",
      "least possible 1.5248",
    ]);
    assert.match(readFileSync(join(folder, "loss.svg"), "utf8"), /least possible: 1\.525/);
    await page.locator("#map").press("+");
    assert.notDeepEqual(await dots(), trained);
  },
);

testReport(
  "three dimensions turn, by pointer and by keyboard",
  config("common_texts"),
  async () => {
    const start = await dots();
    await page.locator("#map").press("ArrowLeft");
    assert.notDeepEqual(await dots(), start);
    await page.click("#zoom-reset");
    assert.deepEqual(await dots(), start);
    await page.locator("#map").dragTo(page.locator("#map"), { targetPosition: { x: 40, y: 200 } });
    assert.notDeepEqual(await dots(), start);
  },
);

const odd = [
  "</script>",
  "<!--<script>",
  "<img/src=x/onerror=console.log(1)>",
  `"it's"`,
  "&amp;",
  "שלום",
  "国王",
  "__proto__",
];
testReport(
  "words stay text",
  [
    ...corpus("<b>odd.txt", `${odd.join(" ")}\n`),
    ...settings("corpus.tokenizer=whitespace", "model.output=softmax", "training.epochs=5"),
    ...settings("model.type=skip_gram"),
  ],
  async () => {
    assert.deepEqual((await texts("#map .labels text")).sort(), [...odd].sort());
    for (const word of odd) {
      await ask(word);
      assert.deepEqual(await texts("#lookup .lit th"), [word]);
    }
    assert.match(await page.textContent("h1"), /<b>odd\.txt/);
    assert.equal(await page.locator("img, h1 b").count(), 0);
  },
);

for (const [name, ...changes] of [
  ["royal_cbow", "training.validation_split=0.2"],
  ["royal_cbow", "model.dimensions=null", 'model.layers=[{"type":"Embedding","output_dim":1}]'],
  ["royal_bigram"],
  ["royal_glove"],
  ["royal_language_model"],
  [
    "royal_language_model",
    "model.dimensions=null",
    'model.layers=[{"type":"Embedding","output_dim":4},{"type":"GRU","units":4}]',
  ],
  ["common_texts", "model.subwords=true", "model.min_ngram=2"],
  ["common_texts", "model.output=hierarchical_softmax"],
]) {
  testReport(
    `${name} ${changes.join(" ")} has every part`,
    [...config(name), ...settings("training.epochs=3", ...changes)],
    async () => {
      for (const part of [
        "#map circle",
        "#lookup .lit",
        "#stages b",
        "#outcomes td",
        ".chart path",
      ]) {
        await page.waitForSelector(part, { state: "attached" });
      }
      assert.doesNotMatch(await page.innerHTML("main"), /NaN|undefined/);
    },
  );
}

const stages = () =>
  page.$$eval("#stages li", (all) =>
    all.map((one) => [...one.querySelectorAll("b")].map((value) => Number(value.textContent))),
  );
const assertNear = (a, b) => assert.ok(Math.abs(a - b) < 0.021, `${a} is not ${b}`);

testReport(
  "the royal page explains its words, and its sums add up",
  config("royal_family"),
  async () => {
    assert.match(await page.textContent("main"), /one-hot.*A target is|A target is.*one-hot/s);
    assert.match(await page.textContent("#curves-note"), /The accuracy is/);
    const [row, bias, hidden] = await stages();
    assert.deepEqual((await texts("#lookup .lit .value")).map(Number), row);
    hidden.forEach((value, k) => assertNear(value, row[k] + bias[k]));
    const powers = (await texts("#outcomes td.working")).map((text) =>
      Math.exp(text.split("=")[1]),
    );
    const shown = await texts("#outcomes td.model");
    powers.forEach((power, i) =>
      assertNear(power / powers.reduce((a, b) => a + b), parseFloat(shown[i]) / 100),
    );
  },
);

testReport("the bigram's panel shows its bias and its tanh", config("royal_bigram"), async () => {
  const [rows, bias, sum, hidden] = await stages();
  sum.forEach((value, k) => assertNear(value, rows[k] + bias[k]));
  hidden.forEach((value, k) => assertNear(value, Math.tanh(sum[k])));
  assert.match(await page.textContent("#stages"), /tanh/);
  assert.match(await page.textContent("#map-note"), /running average/);
});

testReport("GloVe's panel shows both words' rows and biases", config("royal_glove"), async () => {
  const [word, context, [dot], [first], [second], [output]] = await stages();
  assert.ok(Math.abs(dot - word.reduce((sum, value, k) => sum + value * context[k], 0)) < 0.05);
  assertNear(output, dot + first + second);
  assert.deepEqual(await texts("#lookup tbody tr:not(.gap) th"), ["king"]);
  assert.match(await page.textContent("#output-note"), /logarithm/);
});

testReport("CBOW's panel mentions its average", config("royal_cbow"), async () => {
  assert.match(await page.textContent("#lookup-note"), /averaged/);
});

testReport(
  "the analogy's page opens on a parallelogram that closes",
  config("analogy"),
  async () => {
    assert.equal((await texts("#neighbours .word"))[0], "queen");
    const centre = async (locator) => {
      const { x, y, width, height } = await locator.boundingBox();
      return [x + width / 2, y + height / 2];
    };
    const [king, man, woman, queen] = await Promise.all(
      ["king", "man", "woman", "queen"].map((word) =>
        centre(page.locator("#map circle", { hasText: new RegExp(`^${word}$`) })),
      ),
    );
    const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    assert.ok(gap(king, man) > 100 && gap(woman, man) > 100);
    assert.ok(gap(await centre(page.locator("#map .tip")), queen) < gap(king, man) / 4);
    assert.match(await page.textContent("#sum-note"), /cross.*queen/);
  },
);

testReport(
  "a shop's page has what goes with an item, the hit rate, and a search on any part of a name",
  [
    "--corpus",
    "configs/corpora/shop.csv",
    ...settings(
      "corpus.group_by=order",
      "corpus.column=product",
      "evaluation.sessions=configs/corpora/shop_last_week.csv",
    ),
  ],
  async (folder) => {
    const { final_hit_rate: rate } = JSON.parse(readFileSync(join(folder, "run.json"), "utf8"));
    assert.ok(
      (await page.textContent("#result")).includes(
        `${(100 * rate).toFixed(1)}% for what goes with it`,
      ),
    );
    await page.fill("#query", "MILK");
    assert.ok((await texts("#neighbours .word")).includes("oat milk"));
    await ask("milk oat");
    const { predictions } = JSON.parse(run("vectors", "predict", folder, "--json", "oat milk"));
    assert.deepEqual(
      await texts("#recommendations .word"),
      predictions.map(({ word }) => word),
    );
    await assertNeighbours(folder, "oat milk");
    assert.doesNotMatch(await page.innerText("body"), /\b(word|sentence)s?\b/i);
  },
);

testReport(
  "a sum may cancel, end in =, or reach beyond the words",
  config("royal_family"),
  async (folder) => {
    await ask("king - king");
    assert.match(await page.textContent("#answer-note"), /comes to zero/);
    for (const query of [
      "king - man + woman =",
      "king-man+woman=?",
      "king - man + woman = queen",
    ]) {
      await ask(query);
      await assertNeighbours(folder, query);
      assert.match(await page.textContent("#answer-note"), /king - man \+ woman\u2069/);
    }
    await ask("king + king + king + queen - boy - boy");
    const [map, tip] = await Promise.all(
      ["#map", "#map .tip"].map((part) => page.locator(part).boundingBox()),
    );
    assert.ok(
      tip.x > map.x && tip.x < map.x + map.width && tip.y > map.y && tip.y < map.y + map.height,
    );
  },
);

testReport(
  "a language model's page shows no padding as a word, and offers to predict",
  config("royal_language_model"),
  async () => {
    await ask("only");
    const [row, joined] = await stages();
    assert.deepEqual(joined, row);
    assert.match(await page.textContent("#stages"), /here those of .\u2068only/);
    await ask("the prince is");
    assert.match(
      run("sh", "-c", await page.textContent("#together-command")),
      /^the prince is\n +a /,
    );
  },
);

testReport("the page's command can be pasted", config("royal_family"), async (folder) => {
  run("sh", "-c", await page.textContent("#command"));
  assert.deepEqual(
    readFileSync(`${folder}_again/vectors.bin`),
    readFileSync(`${folder}/vectors.bin`),
  );
  assert.ok(!readFileSync(join(folder, "report.html"), "utf8").includes(folder));
});

testReport(
  "a word that nothing trained is not called unknown",
  [...corpus("alone.txt", "a b c\nb c d\nlonely\n"), ...settings("training.subsample=0")],
  async () => {
    await ask("lonely");
    assert.match(
      await page.textContent("#answer-note"),
      /in the corpus, but no example trained it/,
    );
  },
);

testReport(
  "a resumed run's page has every epoch",
  (folder) => {
    const args = ["--out", folder, ...config("royal_family"), ...settings("training.epochs=300")];
    // The report is too large a file, so the run fails after its training, and leaves a checkpoint.
    spawnSync("sh", [
      "-c",
      'ulimit -f 200; exec train "$@"',
      "sh",
      ...args,
      ...settings("training.checkpoint_seconds=0"),
    ]);
    assert.ok(existsSync(join(folder, "checkpoint.safetensors")));
    run("train", ...args, "--resume");
  },
  async (folder) => {
    await page.locator("#epoch").press("Home");
    assert.deepEqual(await texts("#epoch-label"), ["epoch 0"]);
    await page.locator("#epoch").press("End");
    assert.deepEqual(await texts("#epoch-label"), ["epoch 300"]);
    await assertNeighbours(folder, "king");
  },
);
