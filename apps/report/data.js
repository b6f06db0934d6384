// The run's data, and what the other scripts share. Words reach the page only as text nodes.
/* exported data, mapped, bytesOf, floats, element, quoted, shortened, wordOf, setting, commas, events */
"use strict";

// With a plain minus, so that a number can be pasted into a calculator.
d3.formatDefaultLocale({
  decimal: ".",
  thousands: ",",
  grouping: [3],
  currency: ["", ""],
  minus: "-",
});

/**
 * A word is a position: in `words` for the network, and in `search.words` for all else. The two
 * lists start alike, with the `counts.length` words on the map and then their neighbours.
 * @typedef {object} Data
 * @property {string} version
 * @property {string} corpus
 * @property {Record<string, any>} run What run.json says.
 * @property {{title: string, task: string, output: string}} type What the model type says of itself.
 * @property {string} engine
 * @property {Record<string, string>} settings As JSON text, by dotted key.
 * @property {[name: string, type: string, shape: string][]} layers
 * @property {{epochs: number[], series: Record<string, (number | null)[]>}} history
 * @property {{name: string, value: number}[]} references Levels to compare the loss with.
 * @property {number} dimensions
 * @property {{words: string[], isExact: boolean, vectors: string, factors: string, averageText: string}} search
 *   `vectors` are packed floats if exact, and else bytes, for as many of the words as fit. Each has two
 *   `factors`: what its values are multiplied by, and its weight in a sentence.
 * @property {{places: string, numbers: number[], order: number[]} | null} clusters Of a large map.
 * @property {{axes: number, explained: number[], mean: string, components: string, epochs: number[], frames: string[]}} map
 * @property {Neighbour[][]} neighbours Out of the whole vocabulary.
 * @property {{name: string, texts: number, words: [word: string, probability: number][]}[]} labels Of a classifier.
 * @property {Network} network
 * @property {number[]} counts
 * @property {string[]} words
 * @property {string[]} stopWords
 * @property {number} phrasePasses
 *
 * @typedef {[word: number, similarity: number]} Neighbour
 *
 * @typedef {object} Network
 * @property {"softmax" | "negative_sampling" | "hierarchical_softmax" | "other"} objective
 * @property {number} height Of the input table.
 * @property {number} width
 * @property {[row: number, word: number, values: number[]][]} table The rows that are shown.
 * @property {Stage[]} stages
 * @property {Pass[]} passes
 *
 * @typedef {object} Stage See models::Stage.
 * @property {"rows" | "product" | "bias" | "sum" | "activation" | "one_hots" | "layer"} kind
 * @property {string} layer
 * @property {string} type
 * @property {number} input
 * @property {number} width
 * @property {boolean} isSequence
 * @property {string[]} sources
 *
 * @typedef {object} Pass See models::Pass.
 * @property {number[]} inputs The first few of `inputCount`.
 * @property {number} inputCount
 * @property {[row: number, factor: number][]} rows The first few of `rowCount`.
 * @property {number} rowCount
 * @property {number[][]} values The first few of each stage.
 * @property {[word: number, model: number, corpus: number | null, isNoise: number, terms: number[], weights: number[]][]} outcomes
 * @property {number} examples
 * @property {boolean} isSample
 *
 * @typedef {{words: number[], sign: number}} Term A word, or the words of a sentence.
 *
 * @typedef {object} Answer A word, a sentence or a sum that was asked about.
 * @property {Term[]} terms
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
function bytesOf(base64) {
  const text = atob(base64);
  return new Int8Array(text.length).map((_, i) => text.charCodeAt(i));
}

/** @param {string} base64 */
function floats(base64) {
  return new Float32Array(bytesOf(base64).buffer);
}

/** @param {number} word One that is searched, or listed as a neighbour. */
function wordOf(word) {
  return data.search.words[word] ?? data.words[word];
}

/** @param {string} text */
function shortened(text) {
  const characters = [...text];
  return characters.length > 40 ? `${characters.slice(0, 39).join("")}…` : text;
}

/**
 * Text in quotes, isolated so that a right-to-left word leaves its sentence in order.
 * @param {string} text
 */
function quoted(text) {
  return `“\u2068${text}\u2069”`;
}

/** A setting without JSON's quotes. @param {string} key */
function setting(key) {
  const text = data.settings[key] ?? "";
  return /^"[^\\]+"$/.test(text) ? text.slice(1, -1) : text.replaceAll('","', '", "');
}
