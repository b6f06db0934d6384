// A classifier's labels, and the words that speak for each.
/* exported showLabels, showLabelsOf, isLinear, isLine */
"use strict";

/** Its words' vectors are then their scores for the labels. */
const isLinear = data.labels.length > 0 && !setting("model.dimensions") && !setting("model.layers");
const isLine = isLinear && data.labels.length === 2;

/** @param {number | undefined} word */
function showLabelsOf(word) {
  const pass = passOf(word ?? -1);
  element("together").hidden = element("together-command").hidden = true;
  if (word === undefined || !pass) return;
  element("together").hidden = false;
  say("together-note", `The labels of ${quoted(shortened(wordOf(word)))}, as a text by itself:`);
  const choices = d3
    .sort(pass.outcomes, ([, share]) => -share)
    .slice(0, 8)
    .map(([label, share]) => ({
      label: data.labels[label].name,
      share,
      score: d3.format(".2%")(share),
      choose: () => element("labels").scrollIntoView(),
    }));
  drawChoices(element("recommendations"), choices);
}

function showLabels() {
  element("labels").hidden = data.labels.length === 0;
  const percent = d3.format(".1%");
  const lists = d3.select("#label-lists").selectAll("div").data(data.labels).join("div");
  const titles = lists.append("h3");
  titles.append("bdi").text(({ name }) => name);
  titles.append("small").text(({ texts }) => ` ${commas(texts)} text${texts === 1 ? "" : "s"}`);
  lists.append("ol").each(function ({ words }) {
    const choices = words.map(([label, share]) => ({
      label,
      share,
      score: percent(share),
      choose: () => ask(label),
    }));
    drawChoices(this, choices);
  });
}
