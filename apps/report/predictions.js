// What the network makes of a query, where that is the model's purpose: labels, goods or next words.
/* exported showPredictions */
"use strict";

/** @param {number | undefined} word @returns {Choice[]} Empty unless the page holds the answer. */
function heldPredictions(word = -1) {
  const percent = d3.format(".2%");
  const outcomes = data.labels.length > 0 ? (passOf(word)?.outcomes ?? []) : [];
  const labels = d3
    .sort(outcomes, ([, share]) => -share)
    .slice(0, 8)
    .map(([label, share]) => ({
      label: data.labels[label].name,
      share,
      score: percent(share),
      choose: () => element("labels").scrollIntoView(),
    }));
  const items = (data.recommendations[word] ?? []).map(([other, share], _, [[, best]]) => ({
    ...choiceOf(other),
    share: share / best,
    score: percent(share),
  }));
  return [...labels, ...items];
}

/** @param {Term[]} terms */
function showPredictions(terms) {
  const recommends = data.recommendations.length > 0;
  const isAsked = terms.length > 0 && terms.every(({ sign }) => sign > 0);
  element("together").hidden =
    !isAsked || !(recommends || data.labels.length > 0 || data.type.predictsNext);
  if (element("together").hidden) return;
  const words = terms.flatMap((term) => term.words).map(wordOf);
  // What was typed still has its stop words and its unknown ones.
  const parts = hasItems ? words : [element("query").value.trim()];
  const name = quoted(shortened(parts.join(", ")));
  const subject =
    data.labels.length > 0
      ? `The labels of ${name}`
      : recommends
        ? `What goes with ${name}`
        : `The word after ${name}`;
  const choices =
    parts.length === 1 && findWord(parts[0]) !== undefined ? heldPredictions(onlyWord(terms)) : [];
  say(
    "together-note",
    choices.length > 0
      ? `${subject}, by probability:`
      : `For ${subject[0].toLowerCase()}${subject.slice(1)}, ask:`,
  );
  element("together-command").textContent = commandFor("predict", ...parts);
  element("together-command").hidden = choices.length > 0;
  drawChoices(element("recommendations"), choices);
}
