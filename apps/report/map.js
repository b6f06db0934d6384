// The map of words: drawing it, and picking from it.
/* exported startMap */
"use strict";

/** @type {Record<string, string>} What a vector is, by `model.vectors`. */
const vectorSources = {
  input: "its row in the network's first table",
  output: "its weights in the output layer",
  sum: "the sum of its rows in the input table and the output table",
  hidden: "the hidden values that it gives",
  running_average: "a running average of the hidden values in the examples whose target it is",
};

/** @param {Layout["kind"]} kind */
function mapNote(kind) {
  const [first, second] = data.map.explained;
  const numbers = `${data.dimensions} number${data.dimensions > 1 ? "s" : ""}`;
  const views = {
    clusters:
      "This layout (t-SNE) puts each word among its nearest, and gives each cluster of related words a colour. Longer distances mean little, so sums, Play and 3D use other views.",
    plane:
      "The vectors are scaled to length 1, and seen from straight above the plane in which the sum's words lie. Other words may be far above or below it.",
    axes:
      first === undefined
        ? `The map shows those numbers as they are${data.dimensions === 3 ? ": drag to turn it" : ", and the origin is where the darker lines cross"}.`
        : `The vectors are scaled to length 1 and seen along their principal components (PCA). The first two keep ${d3.format(".0%")(first + second)} of the variance, so dots that look near may not be.`,
  };
  return [
    mapped.length < data.run.vocabulary_size
      ? `The ${commas(mapped.length)} most frequent words.`
      : "Each dot is a word.",
    isLinear
      ? `A word's vector has a number for each label, which says how much it speaks for it.${isLine ? ` That for ${quoted(shortened(data.labels[0].name))} runs across, and that for ${quoted(shortened(data.labels[1].name))} up.` : ""}`
      : `A word's vector is ${numbers}: ${vectorSources[setting("model.vectors")]}${data.run.ngrams ? ", with those of its n-grams" : ""}.`,
    views[kind],
    data.clusters
      ? ""
      : "Words that end up near each other have similar colours. Press Play to watch them get there.",
    hasItems
      ? "Items with a high cosine could replace each other; where all cosines are low, there is no substitute."
      : "",
  ].join(" ");
}

/** A sum of single words is drawn as arrows, and a sentence is not. @param {Answer | null} answer */
function drawnTerms(answer) {
  return answer?.terms.every(({ words }) => words.length === 1) ? answer.terms : [];
}

/** @param {Answer | null} answer */
function sumNote(answer) {
  if (!answer || drawnTerms(answer).length < 2 || answer.neighbours.length === 0) return "";
  return [
    `The arrows take the sum step by step, and end at the cross. The dashed line leads on to the best answer, ${quoted(shortened(wordOf(answer.neighbours[0][0])))}.`,
    data.map.explained.length > 0
      ? `Another word may lie nearer on the map, which shows only a shadow of the ${data.dimensions} dimensions.`
      : "Another word may lie nearer, since a cosine compares only directions, as seen from the origin.",
  ].join(" ");
}

function startMap() {
  const onAxes = axesLayout();
  const onClusters = data.clusters && clusterLayout(data.clusters);
  const lastTime = onAxes.frames.length - 1;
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
  const fontSize = (isSmall ? 18 : 14) - (element("map").clientWidth < 500 ? 3 : 0);
  const placeLabels = labelPlacer(fontSize);
  const order = data.clusters?.order ?? mapped;
  labels.attr("font-size", fontSize);
  const colours =
    data.clusters?.numbers.map((cluster) => `hsl(${(137.5 * cluster) % 360},62%,52%)`) ??
    wheelColours(onAxes.frames[lastTime]);

  /** The view that the reader chose. A sum and Play borrow others. */
  let home = onClusters ?? onAxes;
  /** @type {Layout | undefined} */
  let ofSum;
  let layout = home;
  let bounds = boundsOf(layout.all);
  let time = lastTime;
  let isPlaying = false;
  /** @type {Answer | null} */
  let answer = null;
  /** @type {number[]} */
  let marked = [];
  /** The marked words that are not on the map. @type {Map<number, number[]>} */
  let unmapped = new Map();
  /** On the screen, by word. @type {number[][]} */
  let points = [];

  const camera = startCamera(svg, onAxes.frames[lastTime], {
    redraw: draw,
    focus: () => points[answer?.terms[0].words[0] ?? -1],
    onDeep: () => choose(onAxes),
  });

  /** @param {number} word @param {number} at A time between two frames. */
  function placeOf(word, at) {
    const place = unmapped.get(word);
    if (place) return place;
    const [before, after] = [Math.floor(at), Math.ceil(at)].map(
      (i) => (layout.frames[i] ?? layout.frames[0])[word],
    );
    return before.map((value, k) => value + (after[k] - value) * (at % 1));
  }

  /** @returns {View} */
  function view() {
    const { extents, middle, radius } = bounds;
    const { clientWidth: width, clientHeight: height } = element("map");
    const room = [
      width - Math.min(160, width / 5),
      height - (layout.kind === "clusters" ? 50 : 110),
    ];
    const spans = extents.map(([low, high]) => high - low || radius);
    const scale = camera.isDeep
      ? Math.min(width, height) / (2 * radius)
      : Math.min(room[0] / spans[0], room[1] / spans[1]);
    // Clusters have no true proportions, so they may spread over a wide map.
    const widen = layout.kind === "clusters" ? Math.min(room[0] / spans[0] / scale, 1.6) : 1;
    /** @param {number[]} place @returns {number[]} Pixels, and nearness from -1 to 1. */
    const project = (place) => {
      const offset = place.map((value, k) => value - middle[k]);
      const [x, y, z] = camera.isDeep ? turned(offset, camera) : [offset[0], offset[1], 0];
      return [
        ...camera.zoom.apply([width / 2 + x * scale * widen, height / 2 - y * scale]),
        z / radius,
      ];
    };
    return { width, height, project };
  }

  /** @param {View} view */
  function drawSum({ project }) {
    const terms = drawnTerms(answer);
    const steps = sumArrows(layout.kind === "clusters" ? [] : terms, (word) =>
      placeOf(word, time),
    ).map((ends) => ends.map(project));
    const tip = steps.at(-1)?.[1];
    const best = marked.slice(terms.length);
    const from = tip ?? points[marked[0]];
    drawLines(
      links.classed("to-answer", Boolean(tip)),
      tip || terms.length === 1 ? best.map((word) => [from, points[word]]) : [],
    );
    arrows.selectAll(".step").data(steps).join("path").attr("class", "step").attr("d", arrowPath);
    arrows
      .selectAll(".tip")
      .data(tip ? [tip] : [])
      .join("path")
      .attr("class", "tip")
      .attr("d", ([x, y]) => `M${x - 7},${y - 7}l14,14m0,-14l-14,14`);
  }

  /** @param {View} view @param {number[]} shown @param {(word: number) => boolean} isFaint */
  function drawLabels({ width, height, project }, shown, isFaint) {
    // While the words move, each label keeps the side that it will have at the end.
    const anchors = isPlaying ? [] : points;
    if (isPlaying) for (const word of shown) anchors[word] = project(placeOf(word, lastTime));
    const wanted = [...new Set([...marked, ...order])];
    const tools = {
      left: width - element("tools").offsetWidth - 12,
      top: 0,
      right: width,
      bottom: 48,
    };
    const area = { left: 2, top: 2, right: width - 2, bottom: height - 2 };
    const moved = placeLabels(
      wanted,
      isSmall ? wanted.length : marked.length,
      anchors,
      area,
      tools,
    ).map((label) => {
      const [dx, dy] = [0, 1].map((k) => points[label.word][k] - anchors[label.word][k]);
      const { left, right, top, bottom } = label;
      return { ...label, left: left + dx, right: right + dx, top: top + dy, bottom: bottom + dy };
    });
    // On their way the words pass each other, and the rarer one's label then waits.
    /** @type {Label[]} */
    const placed = [];
    for (const label of moved) {
      if (!isPlaying || placed.every((other) => !boxesMeet(label, other))) placed.push(label);
    }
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
      .text((label) => shortened(wordOf(label.word)));
  }

  function draw() {
    const seen = view();
    drawAxes(grid, seen, layout === onAxes && !camera.isDeep);
    const axes = (camera.isDeep ? [0, 1, 2] : []).map((axis) =>
      [-0.4, 0.4].map((end) =>
        seen.project([0, 1, 2].map((k) => (k === axis ? end * bounds.radius : 0))),
      ),
    );
    drawLines(frame, axes);
    const shown = [...mapped, ...unmapped.keys()];
    points = [];
    for (const word of shown) points[word] = seen.project(placeOf(word, time));
    const isFaint = (/** @type {number} */ word) =>
      !isSmall && answer !== null && !marked.includes(word);
    const size = (/** @type {number} */ word) =>
      isSmall || marked.includes(word) ? 6.5 : 2.6 * Math.min(camera.zoom.k, 4) ** 0.4;
    dots
      .selectAll("circle")
      .data(shown, String)
      .join((enter) => {
        const circles = enter
          .append("circle")
          .attr("fill", (word) => colours[word] ?? "var(--soft)");
        circles.append("title").text(wordOf);
        return circles;
      })
      .attr("cx", (word) => points[word][0].toFixed(1))
      .attr("cy", (word) => points[word][1].toFixed(1))
      .attr("r", (word) => size(word) * Math.max(1 + 0.4 * points[word][2], 0.3))
      .attr("fill-opacity", (word) => (isFaint(word) ? 0.7 : 0.9))
      .classed("chosen", (word) => answer?.terms.some((term) => term.words.includes(word)) ?? false)
      .filter((word) => !isSmall && marked.includes(word))
      .raise();
    drawSum(seen);
    drawLabels(seen, shown, isFaint);
  }

  function updateLayout() {
    const chosen = isPlaying || time < lastTime ? onAxes : (ofSum ?? home);
    const isNew = chosen !== layout;
    layout = chosen;
    element("pca").setAttribute("aria-pressed", String(layout === onAxes));
    element("pca").hidden = !onClusters && layout === onAxes;
    say("map-note", mapNote(layout.kind));
    say("sum-note", layout.kind === "clusters" ? "" : sumNote(answer));
    unmapped = new Map(
      marked.filter((word) => word >= mapped.length).map((word) => [word, layout.placeOf(word)]),
    );
    const terms = layout.kind === "clusters" ? [] : drawnTerms(answer);
    const arrowEnds = sumArrows(terms, (word) => placeOf(word, lastTime)).flat();
    bounds = boundsOf([...layout.all, ...unmapped.values(), ...arrowEnds]);
    if (isNew) camera.reset(layout === onAxes && camera.isDeep);
    draw();
  }

  /** @param {Layout} chosen */
  function choose(chosen) {
    [home, ofSum] = [chosen, undefined];
    updateLayout();
  }

  svg.on("click", (event) => {
    if (camera.wasDragged) return;
    const [x, y] = d3.pointer(event);
    const label = /** @type {Label[]} */ (labels.selectAll("text").data()).find(
      ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom,
    );
    const distance = (/** @type {number} */ word) =>
      Math.hypot(points[word][0] - x, points[word][1] - y);
    const nearest = [...mapped, ...unmapped.keys()].reduce((a, b) =>
      distance(b) < distance(a) ? b : a,
    );
    if (label) events.call("pick", undefined, label.word);
    else if (distance(nearest) < 16) events.call("pick", undefined, nearest);
  });

  events.on("answer.map", (/** @type {Answer | null} */ given) => {
    answer = given;
    const asked = answer?.terms.flatMap((term) => term.words) ?? [];
    const summed = drawnTerms(answer).length;
    const near = answer?.neighbours.slice(0, summed > 1 ? 1 : isSmall ? 3 : 10) ?? [];
    marked = [...asked, ...near.map(([word]) => word).filter((word) => word < heldCount)];
    const isPlane = summed > 2 && data.map.explained.length > 0;
    ofSum = isPlane ? planeLayout(asked) : summed > 1 ? onAxes : undefined;
    if (summed > 1) player.finish();
    updateLayout();
    if (summed > 1) camera.reset(camera.isDeep);
    else camera.bringIntoView();
  });

  const player = startPlayer((at, plays) => {
    const isSameView = isPlaying && plays;
    [time, isPlaying] = [at, plays];
    if (isSameView) draw();
    else updateLayout();
  });
  d3.select("#pca").on("click", () => {
    const chosen = layout === onAxes ? (onClusters ?? onAxes) : onAxes;
    player.finish();
    choose(chosen);
  });
  new ResizeObserver(draw).observe(element("map"));
}
