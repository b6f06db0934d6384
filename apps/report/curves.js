// The loss and the other measures, by epoch.
/* exported startCurves */
"use strict";

/**
 * @typedef {{name: string, values: (number | null)[], colour: string}} Curve
 * @typedef {{name: string, value: number, colour: string}} Level
 * @typedef {{title: string, curves: Curve[], levels: Level[], format: string}} Chart
 */

/** @param {SVGSVGElement} node @param {Chart} chart */
function drawChart(node, { curves, levels, format }) {
  const { epochs } = data.history;
  const svg = d3.select(node).html("");
  const [width, height] = [node.clientWidth, node.clientHeight];
  const values = [
    ...curves.flatMap((curve) => curve.values),
    ...levels.map((level) => level.value),
  ].filter((value) => value !== null);
  const [low = 0, high = 1] = d3.extent(values);
  const border = (high - low || Math.abs(high) || 1) * 0.05;
  const last = epochs[epochs.length - 1];
  const x = d3
    .scaleLinear()
    .domain([0, last])
    .range([58, width - 24]);
  const y = d3
    .scaleLinear()
    .domain([low - border, high + border])
    .range([height - 44, 10]);

  const xTicks = x.ticks(width / 110).filter(Number.isInteger);
  const axes = [
    svg
      .append("g")
      .attr("transform", `translate(0,${height - 44})`)
      .call(
        d3
          .axisBottom(x)
          .tickValues(xTicks)
          .tickFormat(commas)
          .tickSize(54 - height)
          .tickPadding(8),
      ),
    svg
      .append("g")
      .attr("transform", "translate(58,0)")
      .call(
        d3
          .axisLeft(y)
          .ticks(5, format.endsWith("%") ? "%" : undefined)
          .tickSize(82 - width)
          .tickPadding(8),
      ),
  ];
  for (const axis of axes)
    axis.attr("class", "grid").attr("font-family", null).select(".domain").remove();
  axes[0]
    .append("text")
    .attr("x", width / 2 + 17)
    .attr("y", 38)
    .text("epoch");

  for (const { value, colour } of levels) {
    svg
      .append("path")
      .attr("class", "level")
      .style("color", colour)
      .attr("d", `M${x(0)},${y(value)}H${x(last)}`);
  }
  for (const curve of curves) {
    const points = curve.values.flatMap((value, i) =>
      value === null ? [] : [/** @type {[number, number]} */ ([x(epochs[i]), y(value)])],
    );
    const group = svg.append("g").style("color", curve.colour);
    group.append("path").attr("d", d3.line()(points) ?? "");
    group
      .selectAll("circle")
      .data(points.length <= 40 ? points : [])
      .join("circle")
      .attr("cx", (point) => point[0])
      .attr("cy", (point) => point[1])
      .attr("r", 4);
  }
}

function startCurves() {
  const { series } = data.history;
  /** @param {string} title @param {Record<string, string>} names By series. @param {string} format @param {Level[]} levels */
  const chart = (title, names, format, levels = []) => {
    const curves = Object.entries(names).map(([key, name], i) => ({
      name,
      values: series[key],
      colour: `var(${["--model", "--corpus", "--good"][i]})`,
    }));
    return { title, format, levels, curves: curves.filter((curve) => curve.values) };
  };
  const levels = data.references.map((level, i) => ({
    ...level,
    colour: `var(${i ? "--good" : "--soft"})`,
  }));
  const charts = [
    chart("Loss", { loss: "training", val_loss: "validation" }, ".4f", levels),
    chart("Accuracy", { accuracy: "training", val_accuracy: "validation" }, ".1%"),
    chart("Analogies", { analogies: "answered correctly" }, ".1%"),
    chart("Word pairs", { pairs: "Spearman correlation" }, ".4f"),
    chart(
      "Hit rate at 10",
      { hit_rate: "goes with", popularity_hit_rate: "best sellers", similar_hit_rate: "similar" },
      ".1%",
    ),
  ];
  for (const one of charts.filter(({ curves }) => curves.length > 0)) {
    const figure = d3.select("#curves").append("figure");
    figure.append("h3").text(one.title);
    const keys = [
      ...one.curves.map((curve) => ({ ...curve, value: curve.values.at(-1) })),
      ...one.levels,
    ];
    figure
      .append("ol")
      .attr("class", "legend")
      .selectAll("li")
      .data(keys)
      .join("li")
      .classed("level", (key) => !("values" in key))
      .style("color", (key) => key.colour)
      .text(
        ({ name, value }) =>
          `${name} ${typeof value === "number" ? d3.format(one.format)(value) : "unknown"}`,
      );
    const svg = figure
      .append("svg")
      .attr("class", "chart")
      .attr("role", "img")
      .attr("aria-label", `${one.title} by epoch`);
    const node = /** @type {SVGSVGElement} */ (svg.node());
    new ResizeObserver(() => drawChart(node, one)).observe(node);
  }
  say(
    "curves-note",
    "The loss measures how wrong the model's guesses are.",
    levels.length > 0
      ? `A model that knows nothing gives every ${targetKind} the same probability: the uniform guess.`
      : "",
    levels[1]?.value > 0
      ? "No model reaches zero on the training examples, because the same input has several targets; matching their shares exactly gives the least possible loss."
      : "",
    series.accuracy
      ? `The accuracy is the share of examples in which the model's likeliest ${targetKind} is the target. It is held down wherever one input has several targets.`
      : "",
    series.hit_rate || series.similar_hit_rate
      ? "The hit rate is how often the ten answers to one item have another of its held-out basket, or the next of its session."
      : "",
    data.run.trial_epochs
      ? "The validation scores are those of the trial, which held some texts out."
      : "",
  );
}
