// A classifier's labels, and the words that speak for each.
/* exported showLabels */
"use strict";

function showLabels() {
  element("labels").hidden = data.labels.length === 0;
  const { held_out_accuracy: accuracy, commonest_accuracy: commonest } = data.run;
  const percent = d3.format(".1%");
  element("labels-note").textContent = [
    accuracy === undefined
      ? ""
      : `The model was right on ${percent(accuracy)} of the held-out texts, and always naming ${quoted(data.labels[0].name)} on ${percent(commonest)}.`,
    "Beside each word is the label's probability when that word is the whole text.",
  ].join(" ");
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
