// From what is typed to words, by the rules of `vectors similar`.
/* exported findWord, parseQuery, nearestSpellings */
"use strict";

/** Each word by its own spelling, and by that with composed accents. @type {Map<string, number>} */
const wordsBySpelling = new Map(data.search.words.map((text, word) => [text, word]));
data.search.words.forEach((text, word) => {
  if (!wordsBySpelling.has(text.normalize())) wordsBySpelling.set(text.normalize(), word);
});

/** @param {string} text */
function findWord(text) {
  const typed = text.trim();
  const plain = typed.normalize().toLowerCase().replaceAll("’", "'");
  return [typed, typed.normalize(), plain, plain.replace(/[\s-]+/g, "_")]
    .map((spelling) => wordsBySpelling.get(spelling))
    .find((word) => word !== undefined);
}

/**
 * Reads "king - man + woman". A hyphen inside a word is a minus only beside a plus, as in
 * king-man+woman, and a whole word wins over a sum.
 * @param {string} query
 * @returns {{text: string, sign: number}[]}
 */
function parseQuery(query) {
  if (findWord(query) !== undefined) return [{ text: query.trim(), sign: 1 }];
  const terms = [{ text: "", sign: 1 }];
  for (const field of query.trim().split(/\s+/)) {
    const isPacked = field.includes("+") && !field.includes("++");
    const signs = isPacked ? /([+−–-])/ : /^([+−–-])/;
    for (const part of findWord(field) === undefined ? field.split(signs) : [field]) {
      if (/^[+−–-]$/.test(part)) terms.push({ text: "", sign: part === "+" ? 1 : -1 });
      else terms[terms.length - 1].text = `${terms[terms.length - 1].text} ${part}`.trim();
    }
  }
  // Words side by side are added up, unless they are one phrase.
  const filled = terms
    .filter(({ text }) => text)
    .flatMap(({ text, sign }) => {
      const words = text.split(" ");
      const isList =
        findWord(text) === undefined && words.some((word) => findWord(word) !== undefined);
      return (isList ? words : [text]).map((word) => ({ text: word, sign }));
    });
  return filled.length > 0 ? filled : [{ text: query.trim(), sign: 1 }];
}

/** How many letters must be added, dropped or changed. @param {string} a @param {string} b */
function editDistance(a, b) {
  const row = d3.range(b.length + 1);
  for (let i = 0; i < a.length; ++i) {
    let diagonal = row[0]++;
    for (let j = 0; j < b.length; ++j) {
      const least = Math.min(row[j] + 1, row[j + 1] + 1, diagonal + (a[i] === b[j] ? 0 : 1));
      [diagonal, row[j + 1]] = [row[j + 1], least];
    }
  }
  return row[b.length];
}

/** Up to five words, the fewest edits away first. @param {string} text */
function nearestSpellings(text) {
  const typed = text.normalize().toLowerCase().slice(0, 60);
  const reach = Math.max(2, typed.length / 2);
  return data.search.words
    .map((other, word) => ({
      word,
      edits:
        Math.abs(other.length - typed.length) > reach
          ? Infinity
          : editDistance(typed, other.toLowerCase()),
    }))
    .filter(({ edits }) => edits <= reach)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 5)
    .map(({ word }) => word);
}
