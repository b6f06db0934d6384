// The middle of the network panel: each step from the picked rows to the output layer.
/* exported drawStages, oneHotNote, tint, twoPlaces */
"use strict";

/** @type {Record<string, string>} What a layer does, by its type. */
const layerTexts = {
  RaggedAverage: "The average over the words",
  GlobalAveragePooling1D: "The average over the words",
  Flatten: "The words' values, one after another",
  Concatenate: "Those values, joined",
  Dropout: "Dropout changes nothing after training",
  Rescaling: "Scaled down to the size that the next layer expects",
  GlobalMaxPooling1D: "The largest value of each column, over the words",
  Dot: "The dot product of the two",
  LastStep: "The values of the last word",
  GRU: "The memory of a GRU that reads the words in turn",
  LSTM: "The memory of an LSTM that reads the words in turn",
  PositionEmbedding: "Plus a vector for the word's position",
  MultiHeadAttention: "A weighted mix of the words that attention picks",
  TransformerBlock: "A Transformer block mixes in the words that attention picks",
  LayerNormalization: "Brought to a mean of 0 and a spread of 1, then scaled and shifted",
};

/** @type {Record<string, string>} The same where a layer works on one-hots. */
const oneHotTexts = {
  RaggedAverage: "The words' one-hots are averaged, so each has a fraction in place of its 1.",
  Concatenate: "The one-hots are joined, so the table has a block of rows for each.",
  Bags: "Each word stands for its own row and those of its n-grams, which share its 1.",
};

/** @type {Record<string, string>} */
const activationTexts = {
  tanh: "tanh squeezes each between −1 and 1",
  relu: "relu turns what is below 0 into 0",
  sigmoid: "The sigmoid squeezes each between 0 and 1",
};

const twoPlaces = d3.format(".2f");

/** Blue for a positive value and orange for a negative one. @param {number} share From -1 to 1. */
function tint(share) {
  const percent = Math.round(Math.min(Math.abs(share), 1) * 38);
  return `color-mix(in srgb, var(${share < 0 ? "--corpus" : "--model"}) ${percent}%, transparent)`;
}

/** What happens to the one-hots before they meet the table. */
function oneHotNote() {
  const early = data.network.stages.filter(({ kind }) => kind === "one_hots");
  return early
    .map(({ type, layer }) => oneHotTexts[type] ?? `They pass through ${quoted(layer)}.`)
    .join(" ");
}

/** @param {Stage} stage @param {Pass} pass */
function stageText({ kind, layer, type, input, isSequence, sources }, pass) {
  const lastWord =
    pass.inputs.length < pass.inputCount
      ? "the last"
      : quoted(shortened(data.words[pass.inputs[pass.inputCount - 1]]));
  if (type === "Flatten" && isSequence) return `${layerTexts.Flatten}, here those of ${lastWord}`;
  if (kind === "rows" && input >= 0 && !isSequence && pass.inputCount > 1)
    return `The row of ${quoted(shortened(data.words[pass.inputs[input]]))} in the table ${quoted(layer)}`;
  if (kind === "rows")
    return isSequence
      ? `Each word's row, here that of ${lastWord}`
      : pass.rowCount > 1
        ? "The picked rows, each times its input, added up"
        : "The picked row";
  if (kind === "product") return `Those values times the weights of ${quoted(layer)}`;
  if (kind === "bias") return "A bias, which is the same for every input";
  if (kind === "sum") return "Their sum";
  if (kind === "activation") return activationTexts[type] ?? `The function ${type}`;
  if (type === "Add") return `The sum: ${sources.join(" + ")}`;
  return layerTexts[type] ?? `The layer ${quoted(layer)} (${type})`;
}

/** @param {Pass} pass */
function drawStages(pass) {
  const stages = data.network.stages
    .map((stage, i) => ({ stage, values: pass.values[i] }))
    .filter(({ values }) => values.length > 0);
  const items = d3.select("#stages").html("").selectAll("li").data(stages).join("li");
  items.append("span").text(({ stage }) => worded(stageText(stage, pass)));
  items.append("div").each(function ({ stage, values }) {
    const largest = d3.max(values, Math.abs) || 1;
    const row = d3.select(this).classed("many", values.length > 3);
    row
      .selectAll("b")
      .data(values)
      .join("b")
      .style("background", (value) => tint(value / largest))
      .text(twoPlaces);
    if (values.length < stage.width) row.append("small").text(`… of ${commas(stage.width)}`);
  });
  say(
    "stages-note",
    data.network.objective === "other"
      ? "The last value is the output."
      : isLinear
        ? "A word's row is its score for each label. A longer text adds up its words' rows, each times a weight."
        : "The last values are the hidden values: all that the output layer learns of the input.",
    stages.some(({ stage }) => stage.isSequence)
      ? "Where each word has values, the last word's are shown."
      : "",
    pass.padding > 0 &&
      stages.some(({ stage }) => stage.type === "Flatten") &&
      data.labels.length === 0
      ? `The input has ${pass.padding} place${pass.padding > 1 ? "s" : ""} of padding, whose values are 0.`
      : "",
  );
}
