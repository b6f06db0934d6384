// The lines of the map: its grid or its axes, and arrows.
/* exported drawLines, drawAxes, arrowPath */
"use strict";

/**
 * @typedef {d3.Selection<SVGGElement, unknown, HTMLElement, unknown>} Group
 * @typedef {{width: number, height: number, project: (place: number[]) => number[]}} View
 */

/** @param {number[][]} ends On the screen. */
function arrowPath([[x1, y1], [x2, y2]]) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const [left, right] = [0.45, -0.45].map((side) => [
    x2 - 14 * Math.cos(angle + side),
    y2 - 14 * Math.sin(angle + side),
  ]);
  return `M${x1},${y1}L${x2},${y2}M${left}L${x2},${y2}L${right}`;
}

/** @param {Group} group @param {number[][][]} pairs */
function drawLines(group, pairs) {
  group
    .selectAll("line")
    .data(pairs)
    .join("line")
    .attr("x1", (ends) => ends[0][0])
    .attr("y1", (ends) => ends[0][1])
    .attr("x2", (ends) => ends[1][0])
    .attr("y2", (ends) => ends[1][1]);
}

/**
 * @param {Group} grid
 * @param {View} view
 * @param {boolean} hasGrid
 */
function drawAxes(grid, { width, height, project }, hasGrid) {
  const [origin, one] = [project([0, 0, 0]), project([1, 1, 0])];
  /** @type {[number, number, string][]} */
  const ticks = [];
  /** @type {number[][][]} */
  const lines = [];
  [width, height].forEach((length, k) => {
    const scale = d3.scaleLinear().range([origin[k], one[k]]);
    const shown = d3.scaleLinear().domain([30, length - 30].map(scale.invert));
    for (const tick of hasGrid ? shown.ticks(length / 110) : []) {
      const at = Number(scale(tick));
      const text = shown.tickFormat(length / 110)(tick);
      lines.push(k ? d3.zip([0, width], [at, at]) : d3.zip([at, at], [0, height]));
      ticks.push(k ? [5, at - 4, text] : [at + 4, height - 6, text]);
    }
  });
  drawLines(grid, lines);
  // A cosine is an angle at the origin.
  grid
    .selectAll("path")
    .data(hasGrid && data.map.explained.length === 0 ? [origin] : [])
    .join("path")
    .attr("class", "origin")
    .attr("d", `M0,${origin[1]}H${width}M${origin[0]},0V${height}`);
  grid
    .selectAll("text")
    .data(ticks)
    .join("text")
    .attr("x", (tick) => tick[0])
    .attr("y", (tick) => tick[1])
    .text((tick) => tick[2]);
}
