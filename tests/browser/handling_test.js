// Searching a large model in report.html, and handling its map.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

import {
  ask,
  assertApart,
  assertLabelsApart,
  assertNeighbours,
  browser,
  config,
  corpus,
  dots,
  isFirefox,
  page,
  run,
  settings,
  testReport,
  texts,
} from "./driver.js";

const link = `https://example.org/${"long/".repeat(12)}page`;
// Word n has the topic n % 50, and low numbers are frequent.
const lines = Array.from({ length: 20_000 }, (_, line) => {
  const rank = (i) => Math.floor(800 * (((line * 10 + i) * 0.6180339887) % 1) ** 3);
  const words = Array.from({ length: 10 }, (_, i) => `w${50 * rank(i * i * 7) + (line % 50)}`);
  return `${words.join(" ")}${line % 100 === 0 ? ` ${link} cafe\u0301 well known` : ""}\n`;
});
const note = () => page.textContent("#answer-note");
const centreOf = async (selector) => {
  const { x, y, width, height } = await page.locator(selector).first().boundingBox();
  return [x + width / 2, y + height / 2];
};
const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

testReport(
  "a large model has clusters, and a search that always leads somewhere",
  [
    ...corpus("many.txt", lines.join("")),
    ...settings(
      "corpus.tokenizer=whitespace",
      "training.epochs=3",
      "vocabulary.min_count=1",
      "model.dimensions=300",
      "training.subsample=0",
    ),
  ],
  async (folder) => {
    assert.ok(statSync(join(folder, "report.html")).size < 5e6);
    assert.equal(
      readFileSync(join(folder, "embeddings.svg"), "utf8").match(/<circle/g).length,
      2000,
    );
    await ask("w1000");
    await assertNeighbours(folder, "w1000");
    await assertLabelsApart();
    for (let i = 0; i < 10; ++i) {
      await ask("w1000");
      await page.locator("#neighbours button").nth(i).click();
      assert.match(await note(), /^Nearest/);
    }

    const words = run("vectors", "convert", folder, "-", "--to", "glove", "--limit", "2100").match(
      /^\S+/gm,
    );
    await ask(words[2099]);
    assert.ok((await texts("#map .labels .marked")).includes(words[2099]));
    assert.equal((await texts("#neighbours .word")).length, 10);
    await ask(`w1 - w2 + ${words[2099]}`);
    assert.match(await page.textContent("#sum-note"), /dashed line/);
    const rarest = readFileSync(join(folder, "vectors.bin"), "latin1")
      .match(/\nw\d+ /g)
      .slice(-3000)
      .map((word) => word.trim());
    const notes = [];
    for (const word of rarest.filter((_, i) => i % 300 === 0)) {
      await ask(word);
      notes.push((await note()) + (await page.textContent("#answer-command")));
    }
    assert.ok(notes.some((text) => /no room.*vectors similar \S+ w\d+/.test(text)));
    assert.ok(notes.every((text) => !/not know/.test(text)));

    await ask("w1000x");
    assert.match(await note(), /does not know/);
    await page.locator("#neighbours button").first().click();
    assert.match(await note(), /^Nearest/);
    for (const word of [link, "café", "cafe\u0301"]) {
      await ask(word);
      assert.match(await note(), /^Nearest/);
    }
    await ask("well-known");
    assert.match(await note(), /does not know.*well-known/);
    await ask("W1-w2+well");
    assert.match(await note(), /w1 - w2 \+ well/);

    await ask("w1");
    assert.match(await page.textContent("#map-note"), /t-SNE/);
    const clusters = (await dots()).sort();
    await page.click("#pca");
    assert.match(await page.textContent("#map-note"), /principal components/);
    await page.click("#pca");
    assert.deepEqual((await dots()).sort(), clusters);
    for (const borrow of [() => ask("w1 + w2"), () => ask("w1 - w2 + w3")]) {
      await borrow();
      await ask("w1 w2");
      assert.match(await page.textContent("#map-note"), /t-SNE/);
    }
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("play").textContent === "Play");
    assert.match(await page.textContent("#map-note"), /t-SNE/);
    const passes = JSON.parse(await page.textContent("#data")).network.passes;
    assert.ok(passes.every(([inputs]) => inputs.length > 0));

    await page.setViewportSize({ width: 320, height: 700 });
    await page.evaluate(() => scrollTo(0, 0));
    const { y, height } = await page.locator("#query").boundingBox();
    assert.ok(y + height < 500);
    const { scrollWidth, clientWidth } = await page.evaluate(() => {
      const { scrollWidth, clientWidth } = document.documentElement;
      return { scrollWidth, clientWidth };
    });
    assert.ok(scrollWidth === clientWidth && clientWidth <= 320);
  },
);

testReport(
  "in 3D, releasing a drag over a word picks nothing",
  config("common_texts"),
  async () => {
    await ask("graph - trees + user");
    const [x, y] = await centreOf("#map circle");
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + 30, y, { steps: 3 });
    await page.mouse.move(x, y, { steps: 3 });
    await page.mouse.up();
    assert.equal(await page.inputValue("#query"), "graph - trees + user");
    await page.mouse.click(...(await centreOf("#map circle")));
    assert.doesNotMatch(await page.inputValue("#query"), /\+/);
  },
);

testReport("after Back, the controls agree with the page", config("royal_family"), async () => {
  await page.locator("#epoch").press("Home");
  await page.selectOption("#pick", { label: "woman" });
  // Firefox restores a form on a reload too, and its driver loses a page that Back brings out of the cache.
  if (isFirefox) await page.reload();
  else await page.goto("about:blank").then(() => page.goBack());
  await page.waitForSelector("#lookup .lit");
  await page.evaluate(() => new Promise((done) => setTimeout(done, 200)));
  assert.equal(
    await page.textContent("#epoch-label"),
    (await page.inputValue("#epoch")) === "0" ? "epoch 0" : "epoch 1,000",
  );
  assert.deepEqual(await texts("#pick :checked"), await texts("#lookup .lit th"));
  assert.deepEqual([await page.inputValue("#query")], await texts("#lookup .lit th"));
});

testReport("zooming in goes to the selected word", config("royal_family"), async () => {
  await ask("woman");
  for (let i = 0; i < 5; ++i) await page.click("#zoom-in");
  assert.ok(gap(await centreOf("#map .chosen"), await centreOf("#map")) < 5);
});

testReport(
  "during Play, labels keep their side and never overprint",
  config("royal_family"),
  async () => {
    const offsets = new Map();
    for (const epoch of [0, 5, 10, 20, 40]) {
      const labels = await page.evaluate(async (start) => {
        const [slider, play] = ["epoch", "play"].map((id) => document.getElementById(id));
        slider.value = start;
        slider.dispatchEvent(new Event("input"));
        play.click();
        await new Promise((done) => setTimeout(done, 100));
        const dots = new Map(
          [...document.querySelectorAll("#map circle")].map((dot) => [dot.textContent, dot]),
        );
        return [...document.querySelectorAll("#map .labels text")].map((label) => ({
          word: label.textContent,
          box: DOMRect.fromRect(label.getBBox()).toJSON(),
          offset: ["x", "y"].map(
            (k) => label.getAttribute(k) - dots.get(label.textContent).getAttribute(`c${k}`),
          ),
        }));
      }, epoch);
      assert.ok(labels.length > 5);
      assertApart(labels.map(({ box }) => box));
      for (const { word, offset } of labels) {
        assert.ok(gap(offset, offsets.get(word) ?? offset) < 0.3);
        offsets.set(word, offset);
      }
    }
  },
);

// Only Chromium lets a test touch the screen.
if (!isFirefox)
  testReport(
    "on a phone, one finger scrolls the page and two zoom the map",
    config("royal_family"),
    async () => {
      const phone = await browser.newPage({
        viewport: { width: 320, height: 640 },
        hasTouch: true,
        isMobile: true,
      });
      await phone.goto(page.url());
      assert.ok((await phone.locator("#epoch").boundingBox()).width > 250);
      await phone.locator("#map").scrollIntoViewIfNeeded();
      const session = await phone.context().newCDPSession(phone);
      const touch = async (fingers) => {
        const { y } = await phone.locator("#map").boundingBox();
        for (let step = 0; step <= 10; ++step) {
          const touchPoints = fingers(step).map(([x, down], id) => ({ x, y: y + down, id }));
          await session.send("Input.dispatchTouchEvent", {
            type: step ? "touchMove" : "touchStart",
            touchPoints,
          });
          await phone.evaluate(() => new Promise(requestAnimationFrame));
        }
        await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      };
      const place = () => phone.getAttribute("#map circle", "cx");
      const start = await place();
      await touch((step) => [
        [140 - 5 * step, 200],
        [180 + 5 * step, 200],
      ]);
      const zoomed = await place();
      assert.notEqual(zoomed, start);
      const top = await phone.evaluate(() => scrollY);
      await touch((step) => [[150 + step, 300 - 15 * step]]);
      await phone.waitForFunction((before) => scrollY > before + 50, top);
      assert.equal(await place(), zoomed);
      await phone.close();
    },
  );

testReport("the page works in a notebook's sandbox", config("royal_family"), async (folder) => {
  await page.goto("about:blank");
  await page.setContent('<iframe sandbox="allow-scripts" width="1200" height="800"></iframe>');
  await page.$eval(
    "iframe",
    (frame, html) => (frame.srcdoc = html),
    readFileSync(join(folder, "report.html"), "utf8"),
  );
  const frame = page.frameLocator("iframe");
  await frame.locator("#lookup .lit").waitFor();
  await frame.locator("#query").fill("queen");
  await frame.locator("#query").press("Enter");
  assert.match(await frame.locator("#answer-note").textContent(), /queen/);
});
