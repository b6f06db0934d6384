// A classifier's labels, and the words that speak for each.
/* exported showLabels, isLinear, isLine */
"use strict";

/** Its words' vectors are then their scores for the labels. */
const isLinear = data.labels.length > 0 && !setting("model.dimensions") && !setting("model.layers");
const isLine = isLinear && data.labels.length === 2;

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
