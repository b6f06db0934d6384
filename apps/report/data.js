// The run's data, and what the other scripts share. Words reach the page only as text nodes.
/* exported data, mapped, searched, hasItems, unpacked, say, worded, element, quoted, shortened, wordOf, setting, commas, events */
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
 * A word is a position: in `words` for the network, and in `searched` for all else. The two
 * lists start alike, with the `counts.length` words on the map and then their neighbours.
 * @typedef {object} Data
 * @property {string} version
 * @property {string} corpus
 * @property {string} program How `train` was started, such as "./run train".
 * @property {Record<string, any>} run What run.json says.
 * @property {string[]} measures What the run found, as it printed it.
 * @property {{title: string, task: string, output: string, predictsNext: boolean}} type What the model type says of itself.
 * @property {string} engine
 * @property {Record<string, string>} settings As JSON text, by dotted key.
 * @property {[name: string, type: string, shape: string][]} layers
 * @property {{epochs: number[], series: Record<string, (number | null)[]>}} history
 * @property {{name: string, value: number}[]} references Levels to compare the loss with.
 * @property {number} dimensions
 * @property {{names: string, digits: number, vectors: string, weights: string, averageText: string}} search
 *   `vectors` has a packed row for as many of the named words as fit, and `weights` their weights in a sentence.
 * @property {{places: string, numbers: number[], order: number[]} | null} clusters Of a large map.
 * @property {{axes: number, explained: number[], mean: string, components: string, epochs: number[], frames: string[]}} map
 * @property {Neighbour[][]} neighbours Out of the whole vocabulary.
 * @property {Neighbour[][]} recommendations For each item on the map, with their probabilities.
 * @property {{name: string, texts: number, words: [word: string, probability: number][]}[]} labels Of a classifier.
 * @property {Network} network
 * @property {number[]} counts
 * @property {string[]} words
 * @property {string[]} stopWords
 * @property {string[]} untrained Words of the corpus that got no vector.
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
 * @property {any[][]} passes The parts of each Pass, in order.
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
 * @property {number} padding
 * @property {[row: number, factor: number][]} rows The first few of `rowCount`.
 * @property {number} ownRows
 * @property {number} rowCount
 * @property {number[][]} values The first few of each stage.
 * @property {[word: number, model: number, corpus: number | null, isNoise: number, terms: number[], weights: number[]][]} outcomes
 * @property {number} expSum
 * @property {number} examples
 * @property {number} isSample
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

/** The words that can be searched for. */
const searched = data.search.names.split("\x7f").slice(0, -1);

const hasItems = setting("corpus.tokenizer") === "items";

/** "pick" carries a word that was clicked, and "answer" an Answer or null. */
const events = d3.dispatch("pick", "answer");

const commas = d3.format(",");

/** @param {string} id */
function element(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** The values that cli::packed made this text of. @param {string} text */
function unpacked(text, digits = 4) {
  /** @param {number} at @param {number} count */
  const number = (at, count) => {
    let value = 0;
    for (let i = at + count - 1; i >= at; --i) {
      const code = text.charCodeAt(i);
      value = 90 * value + code - (code > 92 ? 37 : code > 60 ? 36 : 35);
    }
    return value;
  };
  const middle = 90 ** digits / 2 - 1;
  const scale = 2 ** ((number(0, 2) - 4050) / 31) / middle;
  const values = new Float32Array((text.length - 2) / digits);
  for (let i = 0; i < values.length; ++i)
    values[i] = (number(2 + i * digits, digits) - middle) * scale;
  return values;
}

/** The page is written for text. For items it takes their terms, outside what is `quoted`. @param {string} text */
function worded(text) {
  if (!hasItems) return text;
  const swap = (/** @type {string} */ part) =>
    part
      .replace(/\b([Aa]) (?=word)/g, "$1n ")
      .replace(/\bword(?=s?\b)/g, "item")
      .replace(/\bWord(?=s?\b)/g, "Item")
      .replace(/\bsentence/g, "session")
      .replace(/\btoken(?=s?\b)/g, "event")
      .replace(/\bTokens\b/g, "Events");
  return text
    .split(/(\u2068[^\u2069]*\u2069)/)
    .map((part, i) => (i % 2 ? part : swap(part)))
    .join("");
}

/** Puts the page's own sentences into an element. @param {string} id @param {string[]} sentences */
function say(id, ...sentences) {
  element(id).textContent = worded(sentences.filter(Boolean).join(" "));
}

/** @param {number} word One that is searched, or listed as a neighbour. */
function wordOf(word) {
  return searched[word] ?? data.words[word];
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
