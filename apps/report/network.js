// One word's pass through the network. Every number was computed by the model itself.
/* exported startNetwork, passOf */
"use strict";

/** @param {Pass} pass */
function drawLookup(pass) {
  const { table: known, height, width } = data.network;
  const factors = new Map(pass.rows);
  // Where the other inputs have tables of their own, a 0 beside their words would mislead.
  const isOwn = data.network.stages.filter(({ kind }) => kind === "rows").length > 1;
  const isWhole = known.length === height && height <= 64 && !isOwn;
  const hasGaps = pass.rowCount <= 3;
  const shown = known.filter(([row]) => isWhole || factors.has(row));
  const place = (/** @type {number} */ row) => pass.rows.findIndex(([one]) => one === row);
  if (!isWhole && !hasGaps) shown.sort(([a], [b]) => place(a) - place(b));
  const largest = d3.max(shown, ([, , values]) => d3.max(values, Math.abs)) || 1;
  const { table, head, body } = freshTable("#lookup", ["", "input", "weights"]);
  const columns = known[0]?.[2].length ?? 1;
  table.classed("wide", columns > 3);
  head.attr("colspan", (_, i) => (i === 2 ? columns : null)).style("text-align", "center");

  let next = 0;
  /** The rows up to this one that are left out. @param {number} row */
  const skipTo = (row) => {
    if (row > next && hasGaps) {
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
    line.classed("other", factors.has(row) && place(row) >= pass.ownRows);
    line.append("th").attr("class", "word").text(data.words[word]);
    line
      .append("td")
      .attr("class", "hot")
      .text(d3.format(".3~f")(factors.get(row) ?? 0));
    line
      .selectAll(".value")
      .data(values)
      .join("td")
      .attr("class", "value")
      .style("background", (value) => tint(value / largest))
      .text(twoPlaces);
  }
  if (shown.length > 0) skipTo(height);
  say(
    "lookup-note",
    "A word goes in as a one-hot: a 1 at its own place, and 0 at all others.",
    oneHotNote(),
    "Multiplied by the table, that picks out rows, since a 0 wipes its row out.",
    isOwn ? "This is the first word's table. The other tables work alike." : "",
    columns < width ? `These are the first of its ${commas(width)} columns.` : "",
    isWhole || hasGaps
      ? ""
      : `Of its ${commas(height)} rows, only picked ones are shown, the chosen word's first.`,
    pass.rows.length < pass.rowCount ? `${pass.rowCount - pass.rows.length} more are picked.` : "",
  );
}

/** Joins the lit rows to the first step, and the last to the outputs, more strongly the likelier. */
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
  const [first, last] = ["first", "last"].map((end) => ports(`#stages li:${end}-child div`));
  const wires = [
    ...d3.cross(ports("#lookup .lit"), first, (from, to) => ({ from, to, strength: 1 })),
    ...d3.cross(last, ports("#outcomes tbody tr"), (from, to) => ({
      from,
      to,
      strength: to.strength,
    })),
  ];
  d3.select("#wires")
    .selectAll("path")
    .data(wires)
    .join("path")
    .attr("d", ({ from, to }) =>
      d3.linkHorizontal()({ source: [from.right + 2, from.y], target: [to.left - 2, to.y] }),
    )
    .attr("stroke-width", ({ strength }) => 1 + 2 * strength)
    .attr("stroke-opacity", ({ strength }) => 0.1 + 0.65 * strength);
}

/** @param {number} word @returns {Pass | undefined} */
function passOf(word) {
  const parts = data.network.passes[word];
  if (!parts) return undefined;
  const [inputs, inputCount, padding, rows, ownRows, rowCount, values, outcomes, ...counts] = parts;
  const [expSum, examples, isSample] = counts;
  return {
    inputs,
    inputCount,
    padding,
    rows,
    ownRows,
    rowCount,
    values,
    outcomes,
    expSum,
    examples,
    isSample,
  };
}

/** @param {number} word */
function showPass(word) {
  const { objective } = data.network;
  const pass = passOf(word);
  const name = quoted(shortened(wordOf(word)));
  element("pick").value = String(word);
  element("diagram").hidden = !pass?.inputCount;
  if (!pass?.inputCount) {
    say(
      "pass-note",
      pass
        ? `In the first epoch, ${name} is no example's input: it may only be a target, or subsampling dropped it.`
        : `This page follows only the words on the map, and ${name} is not one of them.`,
    );
    return;
  }
  const words = pass.inputs.map((one) => shortened(data.words[one]));
  const input =
    objective === "other"
      ? words.map(quoted).join(" and ")
      : quoted(words.join(hasItems ? ", " : " ") + (words.length < pass.inputCount ? " …" : ""));
  const corpusNote =
    data.labels.length > 0
      ? `The corpus column has the labels of ${pass.isSample ? "a sample of" : "the"} ${commas(pass.examples)} texts with that word.`
      : pass.examples === 1
        ? "The corpus column marks the word that really is its target."
        : `The corpus column says how often each word really is the target, in ${pass.isSample ? "a sample of" : "the"} ${commas(pass.examples)} training examples with that input.`;
  say(
    "pass-note",
    `The trained network is given ${input}${pass.inputCount > 1 ? `, an example from the corpus that has ${name}` : ""}.`,
    objective === "other" ? "" : corpusNote,
    objective !== "other" && pass.examples > 1 && Number(setting("training.subsample")) > 0
      ? "The counts are after subsampling, which drops many of the frequent words at random."
      : "",
  );
  drawLookup(pass);
  drawStages(pass);
  drawOutcomes(pass);
  drawWires();
}

function startNetwork() {
  d3.select("#layers")
    .selectAll("li")
    .data(data.layers)
    .join("li")
    .text(([name, type, shape]) => `${name}: ${type} ${shape}`);
  say("network-note", `${data.type.task} A target is the right answer of a training example.`);
  element("pass").hidden = data.network.passes.length === 0;
  if (element("pass").hidden) return;
  element("output-title").textContent = outputTexts[data.network.objective].title;
  say(
    "output-note",
    outputTexts[data.network.objective].note,
    "Numbers are rounded, so a check by hand may differ in the last digits.",
  );
  const { compare } = new Intl.Collator();
  d3.select("#pick")
    .on("change", () => events.call("pick", undefined, Number(element("pick").value)))
    .selectAll("option")
    .data([...mapped].sort((a, b) => compare(data.words[a], data.words[b])))
    .join("option")
    .attr("value", String)
    .text((word) => shortened(data.words[word]));
  events.on("pick.network", showPass);
  new ResizeObserver(drawWires).observe(element("diagram"));
}
