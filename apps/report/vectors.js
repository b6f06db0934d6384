// The vectors that the page holds, and the search among them.
/* exported heldCount, heldRow, unit, nearestTo */
"use strict";

const heldWeights = unpacked(data.search.weights, 3);
const heldCount = heldWeights.length;
const heldValues = new Float32Array(heldCount * data.dimensions);
for (let word = 0; word < heldCount; ++word) {
  const { vectors, digits } = data.search;
  const size = 2 + digits * data.dimensions;
  heldValues.set(
    unpacked(vectors.slice(word * size, (word + 1) * size), digits),
    word * data.dimensions,
  );
}

/** @param {number} word */
function heldRow(word) {
  return [...heldValues.subarray(word * data.dimensions, (word + 1) * data.dimensions)];
}

/** A word's vector, or a sentence's as models::TextVectors makes it. @param {number[]} words */
function termVector(words) {
  const rows = words.map(heldRow);
  if (rows.length === 1) return rows[0];
  const weights = words.map((word) => heldWeights[word]);
  return [...unpacked(data.search.averageText)].map(
    (average, k) => d3.sum(rows, (row, i) => weights[i] * row[k]) / d3.sum(weights) - average,
  );
}

/** @param {number[]} vector */
function unit(vector) {
  const length = Math.sqrt(d3.sum(vector, (value) => value * value)) || 1;
  return vector.map((value) => value / length);
}

/**
 * Of the first `among` words, the ten nearest to a sum of unit vectors, without the sum's own.
 * @param {Term[]} terms
 * @returns {Neighbour[]}
 */
function nearestTo(terms, among = heldCount) {
  const rows = terms.map(({ words, sign }) => unit(termVector(words)).map((one) => sign * one));
  const sum = unit(rows[0].map((_, k) => d3.sum(rows, (row) => row[k])));
  /** @type {Neighbour[]} */
  const all = [];
  for (let word = 0; word < among; ++word) {
    let [product, square] = [0, 0];
    for (let k = 0; k < sum.length; ++k) {
      const value = heldValues[word * sum.length + k];
      product += value * sum[k];
      square += value * value;
    }
    if (terms.every((term) => !term.words.includes(word)))
      all.push([word, product / (Math.sqrt(square) || 1)]);
  }
  return all.sort((a, b) => b[1] - a[1]).slice(0, 10);
}
