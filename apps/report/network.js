// One word's pass through the network. Every number was computed by the model itself.
/* exported startNetwork */
"use strict";

/** @type {Record<Network["objective"], {title: string, note: string, columns: string[]}>} */
const outputTexts = {
  softmax: {
    title: "3. Softmax",
    note: "The probability of each word as the target, beside how often it really is.",
    columns: ["model", "corpus"],
  },
  negative_sampling: {
    title: "3. Real or noise?",
    note: "How sure the model is that a word is a real target: for the most telling real ones, and for some noise.",
    columns: ["P(real)", "corpus"],
  },
  hierarchical_softmax: {
    title: "3. Hierarchical softmax",
    note: "The probability of the most frequent targets, beside how often they really are the target.",
    columns: ["model", "corpus"],
  },
  other: {
    title: "3. Output",
    note: "What the model gives, beside the target.",
    columns: ["model", "target"],
  },
};

/** Blue for a positive value and orange for a negative one. @param {number} share From -1 to 1. */
function tint(share) {
  const percent = Math.round(Math.min(Math.abs(share), 1) * 38);
  return `color-mix(in srgb, var(${share < 0 ? "--corpus" : "--model"}) ${percent}%, transparent)`;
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

/** @param {Pass} pass */
function drawLookup(pass) {
  const { table: known, height, width } = data.network;
  const factors = new Map(pass.rows);
  const isWhole = known.length === height && height <= 64;
  const shown = known.filter(([row]) => isWhole || factors.has(row));
  const largest = d3.max(shown, ([, , values]) => d3.max(values, Math.abs)) || 1;
  const { table, head, body } = freshTable("#lookup", ["", "input", "weights"]);
  const columns = known[0]?.[2].length ?? 1;
  table.classed("wide", columns > 3);
  head.attr("colspan", (_, i) => (i === 2 ? columns : null)).style("text-align", "center");

  let next = 0;
  /** The rows up to this one that are left out. @param {number} row */
  const skipTo = (row) => {
    if (row > next && pass.inputCount === pass.inputs.length) {
      const gap = body.append("tr").attr("class", "gap");
      gap.append("th").text(`${commas(row - next)} more`);
      gap.append("td").attr("class", "hot").text("0");
      gap.append("td").attr("colspan", columns).style("text-align", "center").text("⋮");
    }
    next = row + 1;
  };
  for (const [row, word, values] of shown) {
    skipTo(row);
    const line = body.append("tr").classed("lit", factors.has(row));
    line.append("th").attr("class", "word").text(data.words[word]);
    line
      .append("td")
      .attr("class", "hot")
      .text(d3.format(".2~f")(factors.get(row) ?? 0));
    line
      .selectAll(".value")
      .data(values)
      .join("td")
      .attr("class", "value")
      .style("background", (value) => tint(value / largest))
      .text((value) => value.toFixed(2));
  }
  if (shown.length > 0) skipTo(height);
  const { blocks } = data.network;
  element("lookup-note").textContent = [
    `The table has ${blocks > 1 ? `${blocks} rows for each word, one for each input` : "a row for each word"}.`,
    columns < width
      ? `These are the first of its ${commas(width)} columns.`
      : "A 0 wipes its row out.",
  ].join(" ");
}

/** @param {Pass} pass */
function drawHidden({ hidden, units }) {
  const largest = d3.max(hidden, Math.abs) || 1;
  d3.select("#hidden")
    .classed("few", units <= 3)
    .selectAll("li")
    .data(hidden)
    .join("li")
    .style("background", (value) => tint(value / largest))
    .text((value) => value.toFixed(2));
  const isPlain =
    data.network.objective !== "other" &&
    data.settings["model.activation"] === '"linear"' &&
    data.settings["model.bias"] !== '"none"';
  element("hidden-note").textContent =
    hidden.length < units
      ? `The first ${hidden.length} of ${commas(units)}.`
      : isPlain
        ? "What was picked, plus a bias."
        : "";
}

/** @param {Pass} pass */
function drawOutcomes({ outcomes }) {
  const { objective } = data.network;
  const { head, body } = freshTable("#outcomes", ["", ...outputTexts[objective].columns]);
  head.attr("class", (_, i) => ["", "model", "corpus"][i]);
  const largest = [1, 2].map((k) => d3.max(outcomes, (outcome) => Math.abs(outcome[k] ?? 0)) || 1);
  // Only with negative sampling do the two columns measure different things.
  const full =
    objective === "negative_sampling" ? [1, largest[1]] : largest.map(() => Math.max(...largest));
  const formats = full.map((most) =>
    d3.format(objective === "other" ? ".4f" : most < 0.1 ? ".2%" : ".1%"),
  );
  for (const [word, model, corpus, isNoise] of outcomes) {
    const line = body.append("tr").datum(Math.abs(model) / full[0]);
    line
      .append("th")
      .attr("class", "word")
      .text(data.words[word] ?? "output");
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
}

/** Joins the lit rows to the hidden values, and those to the outputs, more strongly the likelier. */
function drawWires() {
  const origin = element("diagram").getBoundingClientRect();
  /** @param {string} selector */
  const ports = (selector) =>
    [...document.querySelectorAll(selector)].map((node) => {
      const { left, right, top, height } = node.getBoundingClientRect();
      return {
        left: left - origin.left,
        right: right - origin.left,
        y: top + height / 2 - origin.top,
        strength: Number(d3.select(node).datum()),
      };
    });
  const hidden = ports("#hidden li");
  const wires = [
    ...d3.cross(ports("#lookup .lit"), hidden, (from, to) => ({ from, to, strength: 1 })),
    ...d3.cross(hidden, ports("#outcomes tbody tr"), (from, to) => ({
      from,
      to,
      strength: to.strength,
    })),
  ];
  const weight = Math.min(1, 2.5 / hidden.length);
  d3.select("#wires")
    .selectAll("path")
    .data(wires)
    .join("path")
    .attr("d", ({ from, to }) =>
      d3.linkHorizontal()({ source: [from.right + 2, from.y], target: [to.left - 2, to.y] }),
    )
    .attr("stroke-width", ({ strength }) => 1 + 2 * strength * weight)
    .attr("stroke-opacity", ({ strength }) => 0.1 + 0.65 * strength * weight);
}

/** @param {number} word */
function showPass(word) {
  const { passes, objective } = data.network;
  const pass = passes[word];
  element("pick").value = String(word);
  element("diagram").hidden = pass.inputCount === 0;
  if (pass.inputCount === 0) {
    element("pass-note").textContent =
      `No training example was found that starts with ${quoted(data.words[word])}.`;
    return;
  }
  const input = quoted(
    pass.inputs.map((one) => data.words[one]).join(" ") +
      (pass.inputs.length < pass.inputCount ? " …" : ""),
  );
  const examples = `${commas(pass.examples)} training example${pass.examples === 1 ? "" : "s"}`;
  element("pass-note").textContent = [
    `The trained network is given ${input}${pass.inputCount > 1 ? ", an input from the corpus that has this word" : ""}.`,
    objective === "other"
      ? ""
      : `The corpus column counts the targets of ${pass.isSample ? "a sample of" : "the"} ${examples} with that input.`,
  ].join(" ");
  drawLookup(pass);
  drawHidden(pass);
  drawOutcomes(pass);
  drawWires();
}

function startNetwork() {
  d3.select("#layers")
    .selectAll("li")
    .data(data.layers)
    .join("li")
    .text(([name, type, shape]) => `${name}: ${type} ${shape}`);
  element("pass").hidden = data.network.passes.length === 0;
  if (element("pass").hidden) return;
  element("output-title").textContent = outputTexts[data.network.objective].title;
  element("output-note").textContent = outputTexts[data.network.objective].note;
  const { compare } = new Intl.Collator();
  d3.select("#pick")
    .on("change", () => events.call("pick", undefined, Number(element("pick").value)))
    .selectAll("option")
    .data([...mapped].sort((a, b) => compare(data.words[a], data.words[b])))
    .join("option")
    .attr("value", String)
    .text((word) => data.words[word]);
  events.on("pick.network", showPass);
  new ResizeObserver(drawWires).observe(element("diagram"));
}
