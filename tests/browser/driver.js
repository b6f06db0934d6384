// What the browser tests share. train, vectors, browser_oracle and the browser are on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const run = (program, ...args) =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: 1e8 });
const scratch = mkdtempSync(join(tmpdir(), "wordloom-"));
export const isFirefox = process.env.WORDLOOM_BROWSER === "firefox";
const path = (names) =>
  run("sh", "-c", names.map((name) => `command -v ${name}`).join(" || ")).trim();
// The system's Firefox speaks WebDriver BiDi. Playwright is pinned to a version that asks no more of it than the ESR has.
export const browser = isFirefox
  ? await firefox.launch({
      channel: "moz-firefox",
      executablePath: path(["firefox-esr", "firefox"]),
    })
  : await chromium.launch({
      executablePath: path(["chromium"]),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    });
export const page = await browser.newPage();
page.setDefaultTimeout(20_000);
let complaints = [];
page.on("console", (message) => complaints.push(message.text()));
page.on("pageerror", (error) => complaints.push(error.stack));
page.on("request", (request) => request.isNavigationRequest() || complaints.push(request.url()));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** A test of the report of one run, given by its arguments or a function, which must also leave the console clean and ask for nothing. */
export function testReport(name, args, check) {
  test(name, async () => {
    const folder = mkdtempSync(join(scratch, "run-"));
    if (typeof args === "function") args(folder);
    else run("train", "--quiet", "--out", folder, ...args);
    complaints = [];
    await page.setViewportSize({ width: 1280, height: 900 });
    await page.goto(pathToFileURL(join(folder, "report.html")).href);
    await check(folder);
    assert.deepEqual(complaints, []);
  });
}

export const config = (name) => ["--config", `configs/${name}.json`];
export const settings = (...pairs) => pairs.flatMap((pair) => ["--set", pair]);
export function corpus(name, text) {
  writeFileSync(join(scratch, name), text);
  return ["--corpus", join(scratch, name)];
}

export const texts = (selector) => page.locator(selector).allTextContents();
export const dots = () =>
  page.$$eval("#map circle", (all) =>
    all.map((dot) => [dot.getAttribute("cx"), dot.getAttribute("cy")]),
  );

export async function ask(query) {
  await page.fill("#query", query);
  await page.keyboard.press("Enter");
}

export async function assertNeighbours(folder, query) {
  const { neighbours } = JSON.parse(run("vectors", "similar", folder, "--json", "--", query));
  assert.deepEqual(
    await texts("#neighbours .word"),
    neighbours.map(({ word }) => word),
  );
  (await texts("#neighbours span:last-child")).forEach((shown, i) => {
    assert.ok(Math.abs(shown - neighbours[i].similarity) < 0.00051);
  });
}

export async function assertLabelsApart() {
  const boxes = await page.$$eval("#map .labels text", (all) =>
    all.map((text) => DOMRect.fromRect(text.getBBox()).toJSON()),
  );
  assert.ok(boxes.length > 10);
  assertApart(boxes);
}

export function assertApart(boxes) {
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  assert.ok(boxes.every((a, i) => boxes.slice(0, i).every((b) => !meet(a, b))));
}
