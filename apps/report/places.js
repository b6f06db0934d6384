// Where words stand on the map, as [x, y, z].
/* exported boundsOf, axesLayout, clusterLayout, planeLayout, wheelColours, sumArrows */
"use strict";

/**
 * @typedef {object} Layout
 * @property {"axes" | "clusters" | "plane"} kind
 * @property {number[][][]} frames The places of the words on the map, at each epoch or just the last.
 * @property {(word: number) => number[]} placeOf For a word that is not on the map.
 * @property {number[][]} all The places that the view must hold.
 */

/** The least and the most of each axis, and the ball that holds these places. @param {number[][]} all */
function boundsOf(all) {
  const extents = [0, 1, 2].map(
    (k) => /** @type {number[]} */ (d3.extent(all, (point) => point[k])),
  );
  const middle = extents.map(([low, high]) => (low + high) / 2);
  const radius = d3.max(all, (point) => Math.hypot(...point.map((value, k) => value - middle[k])));
  return { extents, middle, radius: radius || 1 };
}

/** The vectors themselves, or their principal components. @returns {Layout} */
function axesLayout() {
  const { axes, explained } = data.map;
  const frames = data.map.frames.map((text) => {
    const values = unpacked(text, (text.length - 2) / (axes * mapped.length));
    const points = mapped.map((word) =>
      [0, 1, 2].map((k) => (k < axes ? values[word * axes + k] : 0)),
    );
    if (explained.length === 0) return points;
    // The mean that PCA takes away drifts during training.
    const drift = [0, 1, 2].map((k) => d3.mean(points, (point) => point[k]) ?? 0);
    return points.map((point) => point.map((value, k) => value - drift[k]));
  });
  // One view holds every epoch, so that growth shows as growth.
  if (explained.length === 0)
    return {
      kind: "axes",
      frames,
      all: frames.flat(),
      placeOf: (word) => [...heldRow(word), 0, 0].slice(0, 3),
    };

  const [mean, components] = [data.map.mean, data.map.components].map((text) => unpacked(text));
  const placeOf = (/** @type {number} */ word) => {
    const row = unit(heldRow(word));
    return [0, 1, 2].map((axis) =>
      d3.sum(row, (value, k) => (value - mean[k]) * components[axis * row.length + k]),
    );
  };
  return { kind: "axes", frames, all: frames[frames.length - 1], placeOf };
}

/** @param {NonNullable<Data["clusters"]>} clusters @returns {Layout} */
function clusterLayout(clusters) {
  const values = unpacked(clusters.places, 3);
  const places = mapped.map((word) => [values[2 * word], values[2 * word + 1], 0]);
  const { radius } = boundsOf(places);
  const placeOf = (/** @type {number} */ word) => {
    const near = nearestTo([{ words: [word], sign: 1 }], mapped.length)
      .slice(0, 5)
      .map(([one]) => one);
    // Halfway between two clusters would be nowhere, so only those on the nearest one's count.
    const company = near.filter((one) => clusters.numbers[one] === clusters.numbers[near[0]]);
    const aside = [Math.cos(word), Math.sin(word), 0];
    return aside.map(
      (way, k) => (d3.mean(company, (one) => places[one][k]) ?? 0) + (way * radius) / 150,
    );
  };
  return { kind: "clusters", frames: [places], all: places, placeOf };
}

/**
 * The view in which a sum's parallelogram has its true shape.
 * @param {number[]} words The first three span the plane.
 * @returns {Layout}
 */
function planeLayout(words) {
  /** @type {(a: number[], b: number[]) => number} */
  const dot = (a, b) => d3.sum(a, (value, k) => value * b[k]);
  const [first, corner, third] = words.map((word) => unit(heldRow(word)));
  const across = unit(third.map((value, k) => value - corner[k]));
  const side = first.map((value, k) => value - corner[k]);
  const along = dot(side, across);
  const up = unit(side.map((value, k) => value - along * across[k]));
  const placeOf = (/** @type {number} */ word) => {
    const row = unit(heldRow(word));
    return [dot(row, across), dot(row, up), 0];
  };
  const places = mapped.map(placeOf);
  return { kind: "plane", frames: [places], all: places, placeOf };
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
 * @param {Term[]} terms
 * @param {(word: number) => number[]} placeOf
 * @returns {number[][][]} Each arrow's start and end.
 */
function sumArrows(terms, placeOf) {
  const added = terms.filter((term) => term.sign > 0).map((term) => placeOf(term.words[0]));
  const taken = terms.filter((term) => term.sign < 0).map((term) => placeOf(term.words[0]));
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
