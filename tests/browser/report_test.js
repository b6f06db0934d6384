// report.html in headless Chromium. train, vectors, browser_predict and chromium are on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });
const scratch = mkdtempSync(join(tmpdir(), "wordloom-"));
const browser = await chromium.launch({
  executablePath: run("sh", "-c", "command -v chromium").trim(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
const page = await browser.newPage();
page.setDefaultTimeout(20_000);
let complaints = [];
page.on("console", (message) => complaints.push(message.text()));
page.on("pageerror", (error) => complaints.push(error.stack));
page.on("request", (request) => request.isNavigationRequest() || complaints.push(request.url()));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** A test of the report of one run, which must also leave the console clean and ask for nothing. */
function testReport(name, args, check) {
  test(name, async () => {
    const folder = mkdtempSync(join(scratch, "run-"));
    run("train", "--quiet", "--out", folder, ...args);
    complaints = [];
    await page.setViewportSize({ width: 1280, height: 900 });
    await page.goto(pathToFileURL(join(folder, "report.html")).href);
    await check(folder);
    assert.deepEqual(complaints, []);
  });
}

const config = (name) => ["--config", `configs/${name}.json`];
const settings = (...pairs) => pairs.flatMap((pair) => ["--set", pair]);
function corpus(name, text) {
  writeFileSync(join(scratch, name), text);
  return ["--corpus", join(scratch, name)];
}

const texts = (selector) => page.locator(selector).allTextContents();
const dots = () =>
  page.$$eval("#map circle", (all) =>
    all.map((dot) => [dot.getAttribute("cx"), dot.getAttribute("cy")]),
  );

async function ask(query) {
  await page.fill("#query", query);
  await page.keyboard.press("Enter");
}

async function assertNeighbours(folder, query) {
  const { neighbours } = JSON.parse(run("vectors", "similar", folder, "--json", "--", query));
  assert.deepEqual(
    await texts("#neighbours .word"),
    neighbours.map(({ word }) => word),
  );
  (await texts("#neighbours span:last-child")).forEach((shown, i) => {
    assert.ok(Math.abs(shown - neighbours[i].similarity) < 0.00051);
  });
}

async function assertLabelsApart() {
  const boxes = await page.$$eval("#map .labels text", (all) =>
    all.map((text) => text.getBoundingClientRect().toJSON()),
  );
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  assert.ok(boxes.length > 10);
  assert.ok(boxes.every((a, i) => boxes.slice(0, i).every((b) => !meet(a, b))));
}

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
    const predicted = run(
      "browser_predict",
      join(folder, "model.safetensors"),
      words.indexOf("queen"),
    )
      .trim()
      .split("\n");
    const column = (name) =>
      page.$$eval(`#outcomes td.${name}`, (cells) => cells.map((cell) => Number(cell.title)));
    const shown = await column("model");
    assert.equal(shown.length, 21);
    shown.forEach((probability, i) => assert.ok(Math.abs(probability - predicted[i]) < 2e-6));
    // Counted in the twelve sentences: of the nine words near "queen", two are "king".
    assert.equal((await column("corpus"))[words.indexOf("king")], 0.2222);

    await ask("King - man + woman");
    await assertNeighbours(folder, "king - man + woman");
    assert.equal(await page.locator("#map .arrows path").count(), 2);
    await ask("king - dragon");
    assert.match(await page.textContent("#answer-note"), /dragon.*not on the map/);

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

const manyWords = Array.from(
  { length: 30_000 },
  (_, i) => `w${Math.floor(6000 * ((i * 0.6180339887) % 1) ** 2)}${i % 10 === 9 ? "\n" : " "}`,
);
testReport(
  "a large vocabulary gives a small page, whose neighbours come from all of it",
  [
    ...corpus("many.txt", manyWords.join("")),
    ...settings("training.epochs=2", "vocabulary.min_count=1"),
  ],
  async (folder) => {
    assert.ok(statSync(join(folder, "report.html")).size < 5e6);
    assert.equal((await dots()).length, 2000);
    await ask("w1000");
    await assertNeighbours(folder, "w1000");
    await assertLabelsApart();
    await page.setViewportSize({ width: 360, height: 700 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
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
  ["common_texts", "model.output=hierarchical_softmax"],
]) {
  testReport(
    `${name} ${changes.join(" ")} has every part`,
    [...config(name), ...settings("training.epochs=3", ...changes)],
    async () => {
      for (const part of [
        "#map circle",
        "#lookup .lit",
        "#hidden li",
        "#outcomes td",
        ".chart path",
      ]) {
        await page.waitForSelector(part, { state: "attached" });
      }
      assert.doesNotMatch(await page.innerHTML("main"), /NaN|undefined/);
    },
  );
}
