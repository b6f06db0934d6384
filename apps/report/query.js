// From what is typed to words, by the rules of `vectors similar`.
/* exported findWord, parseQuery, tokensOf, nearestSpellings, namesWith */
"use strict";

const lowercases = setting("corpus.lowercase") === "true";

/** Each word by its own spelling, and by that with composed accents. @type {Map<string, number>} */
const wordsBySpelling = new Map(searched.map((text, word) => [text, word]));
searched.forEach((text, word) => {
  if (!wordsBySpelling.has(text.normalize())) wordsBySpelling.set(text.normalize(), word);
});

/** @param {string} text */
function findWord(text) {
  const typed = text.trim();
  if (hasItems) return wordsBySpelling.get(typed) ?? wordsBySpelling.get(typed.normalize());
  // Where case matters, n-grams would build the word as it is typed.
  if (!lowercases && data.run.ngrams > 0) return wordsBySpelling.get(typed);
  const plain = typed.normalize().toLowerCase().replaceAll("’", "'");
  return [typed, typed.normalize(), plain, plain.replace(/[\s-]+/g, "_")]
    .map((spelling) => wordsBySpelling.get(spelling))
    .find((word) => word !== undefined);
}

/** A sum may end as on paper: in "=", "= ?" or "= queen". @param {string[]} fields */
function withoutEquals(fields) {
  const at = fields.findIndex((field) => field.includes("=") && findWord(field) === undefined);
  const sum = [...fields.slice(0, at), fields[at]?.split("=")[0] ?? ""];
  return at >= 0 && sum.some((field) => /^[−–-]|\+/.test(field)) ? sum : fields;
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
  for (const field of withoutEquals(query.trim().split(/\s+/))) {
    const isPacked = field.includes("+") && !field.includes("++");
    const signs = isPacked ? /([+−–-])/ : /^([+−–-])/;
    for (const part of findWord(field) === undefined ? field.split(signs) : [field]) {
      if (/^[+−–-]$/.test(part)) terms.push({ text: "", sign: part === "+" ? 1 : -1 });
      else terms[terms.length - 1].text = `${terms[terms.length - 1].text} ${part}`.trim();
    }
  }
  const filled = terms.filter(({ text }) => text);
  return filled.length > 0 ? filled : [{ text: query.trim(), sign: 1 }];
}

/** A word or a name stays whole. A sentence loses its stop words, and gets its phrases. @param {string} text */
function tokensOf(text) {
  if (findWord(text) !== undefined) return [text];
  if (hasItems)
    return setting("corpus.separator")
      ? text.split(setting("corpus.separator")).map((item) => item.trim())
      : [text];
  const bare = (/** @type {string} */ field) =>
    findWord(field) === undefined ? field.replace(/^\p{P}+|\p{P}+$/gu, "") : field;
  const tokens = text.split(" ").map(setting("corpus.tokenizer") === "whitespace" ? String : bare);
  const kept = tokens.filter(
    (token) => token && !data.stopWords.includes(lowercases ? token.toLowerCase() : token),
  );
  for (let pass = 0; pass < data.phrasePasses; ++pass) {
    for (let i = 0; i + 1 < kept.length; ++i) {
      const phrase = `${kept[i]}_${kept[i + 1]}`;
      if (findWord(phrase) !== undefined) kept.splice(i, 2, phrase);
    }
  }
  return kept.length > 0 ? kept : [text];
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

/** @param {string} text */
const bareLetters = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @type {string[] | undefined} */
let bareNames;

/** The words that have each part of what was typed, in any case, the most frequent first. @param {string} text */
function namesWith(text) {
  const parts = bareLetters(text).split(/[\s,]+/);
  bareNames ??= searched.map(bareLetters);
  return bareNames.flatMap((name, word) =>
    parts.every((part) => name.includes(part)) ? [word] : [],
  );
}

/** Up to five words, the fewest edits away first. @param {string} text */
function nearestSpellings(text) {
  const typed = text.normalize().toLowerCase().slice(0, 60);
  const reach = Math.max(2, typed.length / 2);
  return searched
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
