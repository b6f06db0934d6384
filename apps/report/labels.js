// Placing labels so that none covers another.
/* exported labelPlacer, boxesMeet */
"use strict";

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {Box & {word: number, isFar: boolean}} Label
 */

/** @param {Box} a @param {Box} b */
function boxesMeet(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** @param {number} size The font's, in pixels. */
function labelPlacer(size) {
  const ruler = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );
  ruler.font = `bold ${size}px ${getComputedStyle(document.body).fontFamily}`;
  /** @type {number[]} */
  const widths = [];
  const sides = [
    [1, 0],
    [-1, 0],
    [0, -1],
    [0, 1],
    [1, -1],
    [1, 1],
    [-1, -1],
    [-1, 1],
  ];

  /**
   * Gives each word in turn the nearest free place, if it has one.
   * @param {number[]} order
   * @param {number} insistent This many, from the start, may stand far off, and keep their dots clear.
   * @param {number[][]} points
   * @param {Box} area
   * @param {Box} tools A part of the area to keep clear.
   */
  return (order, insistent, points, area, tools) => {
    /** @type {Label[]} */
    const labels = [];
    /** @param {number} word */
    const dot = (word) => {
      const [x, y] = points[word];
      return { left: x - 5, top: y - 5, right: x + 5, bottom: y + 5 };
    };
    const taken = [tools, ...order.slice(0, insistent).map(dot)];
    const most = Math.max(insistent, (area.right * area.bottom) / (30 * size * size));

    /** @param {number} word @param {number[]} gaps @param {number} sideCount @param {number} margin */
    const place = (word, gaps, sideCount, margin) => {
      widths[word] ??= ruler.measureText(shortened(wordOf(word))).width;
      for (const gap of gaps) {
        for (const [dx, dy] of sides.slice(0, sideCount)) {
          const reach = dx && dy ? gap * 0.7 : gap;
          const left = points[word][0] + dx * reach + ((dx - 1) * widths[word]) / 2;
          const top = points[word][1] + dy * reach + (dy - 1) * size * 0.6;
          const box = { left, top, right: left + widths[word], bottom: top + size * 1.2 };
          if (
            left < area.left ||
            top < area.top ||
            box.right > area.right ||
            box.bottom > area.bottom
          )
            continue;
          const padded = {
            left: left - margin,
            top: top - margin,
            right: box.right + margin,
            bottom: box.bottom + margin,
          };
          if (taken.some((other) => boxesMeet(padded, other))) continue;
          taken.push(box);
          labels.push({ ...box, word, isFar: gap > 12 });
          return;
        }
      }
    };
    order.forEach((word, rank) => {
      if (labels.length >= most || !boxesMeet(dot(word), area)) return;
      if (rank < insistent) place(word, [9, 24, 42, 64, 90], sides.length, 1);
      else place(word, [5], 1, 5);
    });
    return labels;
  };
}
