// The run's data, and what the other scripts share. Words reach the page only as text nodes.
/* exported data, mapped, floats, element, quoted, commas, events */
"use strict";

/**
 * A word is its position in `words`. The first `counts.length` are on the map.
 * @typedef {object} Data
 * @property {string} version
 * @property {string} corpus
 * @property {Record<string, any>} run What run.json says.
 * @property {{title: string, task: string}} type What the model type says of itself.
 * @property {string} engine
 * @property {Record<string, string>} settings As JSON text, by dotted key.
 * @property {[name: string, type: string, shape: string][]} layers
 * @property {{epochs: number[], series: Record<string, (number | null)[]>}} history
 * @property {{name: string, value: number}[]} references Levels to compare the loss with.
 * @property {number} dimensions
 * @property {string} vectors Packed floats, a row for each word on the map.
 * @property {{axes: number, explained: number[], epochs: number[], frames: string[]}} map
 * @property {Neighbour[][]} neighbours Out of the whole vocabulary.
 * @property {Network} network
 * @property {number[]} counts
 * @property {string[]} words
 *
 * @typedef {[word: number, similarity: number]} Neighbour
 *
 * @typedef {object} Network
 * @property {"softmax" | "negative_sampling" | "hierarchical_softmax" | "other"} objective
 * @property {number} blocks Of a row for each word, in the input table.
 * @property {number} height Of the input table.
 * @property {number} width
 * @property {[row: number, word: number, values: number[]][]} table The rows that are shown.
 * @property {Pass[]} passes
 *
 * @typedef {object} Pass See models::Pass.
 * @property {number[]} inputs The first few of `inputCount`.
 * @property {number} inputCount
 * @property {[row: number, factor: number][]} rows
 * @property {number[]} hidden The first few of `units`.
 * @property {number} units
 * @property {[word: number, model: number, corpus: number | null, isNoise: number][]} outcomes
 * @property {number} examples
 * @property {boolean} isSample
 *
 * @typedef {object} Answer A word or a sum that was asked about.
 * @property {{word: number, sign: number}[]} terms
 * @property {Neighbour[]} neighbours
 */

/** @type {Data} */
const data = JSON.parse(element("data").textContent ?? "");

/** The words on the map. */
const mapped = d3.range(data.counts.length);

/** "pick" carries a word that was clicked, and "answer" an Answer or null. */
const events = d3.dispatch("pick", "answer");

const commas = d3.format(",");

/** @param {string} id */
function element(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @param {string} base64 */
function floats(base64) {
  const text = atob(base64);
  return new Float32Array(new Uint8Array(text.length).map((_, i) => text.charCodeAt(i)).buffer);
}

/**
 * Text in quotes, isolated so that a right-to-left word leaves its sentence in order.
 * @param {string} text
 */
function quoted(text) {
  return `“\u2068${text}\u2069”`;
}
