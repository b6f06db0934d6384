// The map of words: where each stands at each epoch, and the drawing of that.
/* exported startMap */
"use strict";

/** The words' places at each epoch, each as [x, y, z]. */
function mapFrames() {
  const { axes, explained, frames } = data.map;
  return frames.map((packed) => {
    const values = floats(packed);
    const points = mapped.map((word) =>
      [0, 1, 2].map((k) => (k < axes ? values[word * axes + k] : 0)),
    );
    if (explained.length === 0) return points;
    // The mean that PCA takes away drifts during training.
    const mean = [0, 1, 2].map((k) => d3.mean(points, (point) => point[k]) ?? 0);
    return points.map((point) => point.map((value, k) => value - mean[k]));
  });
}

/**
 * A hue for each place, by its direction from the middle of them all.
 * @param {number[][]} places
 */
function wheelColours(places) {
  const [x, y] = [0, 1].map((k) => d3.mean(places, (place) => place[k]) ?? 0);
  return places.map((place) =>
    d3.hcl(360 + (Math.atan2(place[1] - y, place[0] - x) * 180) / Math.PI, 58, 60).toString(),
  );
}

/**
 * The arrows of a sum. In a - b + c, the step from b to a is taken again from c.
 * @param {Answer["terms"]} terms
 * @param {number[][]} places
 * @returns {number[][][]} Each arrow's start and end.
 */
function sumArrows(terms, places) {
  const added = terms.filter((term) => term.sign > 0).map((term) => places[term.word]);
  const taken = terms.filter((term) => term.sign < 0).map((term) => places[term.word]);
  const origin = [0, 0, 0];
  let tip = added.pop() ?? origin;
  return d3.range(Math.max(added.length, taken.length)).flatMap((i) => {
    const [from, to, start] = [taken[i] ?? origin, added[i] ?? origin, tip];
    tip = start.map((value, k) => value + to[k] - from[k]);
    return [
      [from, to],
      [start, tip],
    ];
  });
}

/** @param {number[][]} ends On the screen. */
function arrowPath([[x1, y1], [x2, y2]]) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const [left, right] = [0.45, -0.45].map((side) => [
    x2 - 14 * Math.cos(angle + side),
    y2 - 14 * Math.sin(angle + side),
  ]);
  return `M${x1},${y1}L${x2},${y2}M${left}L${x2},${y2}L${right}`;
}

function startMap() {
  const frames = mapFrames();
  const final = frames[frames.length - 1];
  const isProjected = data.map.explained.length > 0;
  const isSmall = mapped.length <= 60;
  const svg = /** @type {d3.Selection<SVGSVGElement, unknown, HTMLElement, unknown>} */ (
    d3.select("#map")
  );
  const [grid, frame, links, leaders, dots, arrows, labels] = [
    "grid",
    "frame",
    "links",
    "leaders",
    "dots",
    "arrows",
    "labels",
  ].map((name) => svg.append("g").attr("class", name));

  // One view holds every epoch, so that growth shows as growth.
  const all = isProjected ? final : frames.flat();
  const extents = [0, 1, 2].map(
    (k) => /** @type {number[]} */ (d3.extent(all, (point) => point[k])),
  );
  const middle = extents.map(([low, high]) => (low + high) / 2);
  const radius =
    d3.max(all, (point) => Math.hypot(...point.map((value, k) => value - middle[k]))) || 1;

  const fontSize = (isSmall ? 18 : 14) - (element("map").clientWidth < 500 ? 3 : 0);
  const placeLabels = labelPlacer(fontSize);
  labels.attr("font-size", fontSize);
  const colours = wheelColours(final);
  const circles = dots
    .selectAll("circle")
    .data(mapped)
    .join("circle")
    .attr("fill", (word) => colours[word]);
  circles.append("title").text((word) => data.words[word]);

  let places = final;
  /** @type {number[][]} */
  let points = [];
  /** @type {Answer | null} */
  let answer = null;
  /** @type {number[]} */
  let marked = [];
  const { camera, zoom } = startCamera(svg, final, draw);

  function view() {
    const { clientWidth: width, clientHeight: height } = element("map");
    const room = [width - Math.min(160, width / 5), height - (isSmall ? 90 : 40)];
    const spans = extents.map(([low, high]) => high - low || radius);
    const scale = camera.isDeep
      ? Math.min(width, height) / (2 * radius)
      : Math.min(room[0] / spans[0], room[1] / spans[1]);
    /** @param {number[]} place @returns {number[]} Pixels, and nearness from -1 to 1. */
    const project = (place) => {
      const offset = place.map((value, k) => value - middle[k]);
      const [x, y, z] = camera.isDeep ? turned(offset, camera) : [offset[0], offset[1], 0];
      return [...camera.zoom.apply([width / 2 + x * scale, height / 2 - y * scale]), z / radius];
    };
    return { width, height, project };
  }

  /** @param {typeof grid} group @param {number[][][]} pairs */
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

  /** @param {ReturnType<view>} view */
  function drawAxes({ width, height, project }) {
    const [origin, unit] = [project([0, 0, 0]), project([1, 1, 0])];
    /** @type {[number, number, string][]} */
    const ticks = [];
    /** @type {number[][][]} */
    const lines = [];
    [width, height].forEach((length, k) => {
      const scale = d3.scaleLinear().range([origin[k], unit[k]]);
      const shown = d3.scaleLinear().domain([30, length - 30].map(scale.invert));
      for (const tick of camera.isDeep ? [] : shown.ticks(length / 110)) {
        const at = Number(scale(tick));
        const text = shown.tickFormat(length / 110)(tick);
        lines.push(
          k
            ? [
                [0, at],
                [width, at],
              ]
            : [
                [at, 0],
                [at, height],
              ],
        );
        ticks.push(k ? [5, at - 4, text] : [at + 4, height - 6, text]);
      }
    });
    drawLines(grid, lines);
    grid
      .selectAll("text")
      .data(ticks)
      .join("text")
      .attr("x", (tick) => tick[0])
      .attr("y", (tick) => tick[1])
      .text((tick) => tick[2]);
    const axes = (camera.isDeep ? [0, 1, 2] : []).map((axis) =>
      [-1, 1].map((end) => project([0, 1, 2].map((k) => (k === axis ? end * radius * 0.4 : 0)))),
    );
    drawLines(frame, axes);
  }

  function draw() {
    const { width, height, project } = view();
    drawAxes({ width, height, project });
    points = places.map(project);
    const terms = answer?.terms ?? [];
    const isFaint = (/** @type {number} */ word) =>
      !isSmall && answer !== null && !marked.includes(word);
    circles
      .attr("cx", (word) => points[word][0].toFixed(1))
      .attr("cy", (word) => points[word][1].toFixed(1))
      .attr(
        "r",
        (word) =>
          (isSmall || marked.includes(word) ? 6.5 : 2.6) * Math.max(1 + 0.4 * points[word][2], 0.3),
      )
      .attr("fill-opacity", (word) => (isFaint(word) ? 0.5 : 0.9));
    drawLines(
      links,
      terms.length === 1 ? marked.slice(1).map((word) => [points[marked[0]], points[word]]) : [],
    );
    arrows
      .selectAll("path")
      .data(sumArrows(terms, places))
      .join("path")
      .attr("d", (ends) => arrowPath(ends.map(project)));

    const order = [...new Set([...marked, ...mapped])];
    const tools = { left: width - 215, top: 0, right: width, bottom: 48 };
    const placed = placeLabels(
      order,
      isSmall ? order.length : marked.length,
      points,
      { left: 2, top: 2, right: width - 2, bottom: height - 2 },
      tools,
    );
    drawLines(
      leaders,
      placed
        .filter((label) => label.isFar)
        .map(({ word, left, top, right, bottom }) => {
          const [x, y] = points[word];
          return [
            [x, y],
            [Math.min(Math.max(x, left), right), Math.min(Math.max(y, top), bottom)],
          ];
        }),
    );
    labels
      .selectAll("text")
      .data(placed)
      .join("text")
      .attr("class", ({ word }) =>
        marked.includes(word) ? "marked" : isFaint(word) ? "faint" : null,
      )
      .attr("x", ({ word, left, right }) => (right < points[word][0] ? right : left))
      .attr("text-anchor", ({ word, right }) => (right < points[word][0] ? "end" : null))
      .attr("y", (label) => label.bottom - fontSize * 0.28)
      .text((label) => data.words[label.word]);
  }

  svg.on("click", () => {
    const [x, y] = d3.mouse(/** @type {SVGSVGElement} */ (svg.node()));
    const { target } = d3.event;
    const distance = (/** @type {number} */ word) =>
      Math.hypot(points[word][0] - x, points[word][1] - y);
    const nearest = mapped.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    if (target.matches(".labels text"))
      events.call("pick", undefined, /** @type {Label} */ (d3.select(target).datum()).word);
    else if (distance(nearest) < 16) events.call("pick", undefined, nearest);
  });
  events.on("answer.map", (/** @type {Answer | null} */ given) => {
    answer = given;
    const asked = answer?.terms.map((term) => term.word) ?? [];
    const near = answer?.neighbours.slice(0, asked.length > 1 ? 1 : isSmall ? 3 : 10) ?? [];
    marked = [...asked, ...near.map(([word]) => word).filter((word) => word < mapped.length)];
    circles
      .classed("chosen", (word) => asked.includes(word))
      .filter((word) => marked.includes(word))
      .raise();
    draw();
    const { width, height } = view();
    const [x, y] = points[asked[0]] ?? [0, 0];
    if (x < 0 || x > width || y < 0 || y > height)
      zoom.translateTo(svg, ...camera.zoom.invert([x, y]));
  });
  startPlayer((time) => {
    const [before, after] = [frames[Math.floor(time)], frames[Math.ceil(time)]];
    places = before.map((place, word) =>
      place.map((value, k) => value + (after[word][k] - value) * (time % 1)),
    );
    draw();
  });
  new ResizeObserver(draw).observe(element("map"));

  const [first, second] = data.map.explained;
  element("map-note").textContent = [
    mapped.length < data.run.vocabulary_size
      ? `The ${commas(mapped.length)} most frequent words.`
      : "Each dot is a word.",
    isProjected
      ? `Their vectors of ${data.dimensions} numbers are scaled to length 1 and seen along their principal components; the first two keep ${d3.format(".0%")(first + second)} of the variance, so dots that look near may not be.`
      : `Its place is its vector${data.dimensions === 3 ? ": drag to turn the map" : ""}.`,
    "Colour shows where a word ends up. Press Play to watch it get there.",
  ].join(" ");
}
