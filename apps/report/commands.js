// Commands that the reader can paste into the terminal in which the run was started.
/* exported commandFor, repeatCommand */
"use strict";

/** @param {string} text */
function shellWord(text) {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The file holds no path, since people share it. An opened file knows where it lies. */
function runFolder() {
  if (location.protocol !== "file:") return "FOLDER";
  return decodeURIComponent(new URL(".", location.href).pathname).replace(/\/$/, "");
}

/** @param {string} question One of the commands of `vectors`. @param {string[]} words Its arguments. */
function commandFor(question, ...words) {
  const program = /(^|[ /])train$/.test(data.program)
    ? data.program.replace(/train$/, "vectors")
    : "vectors";
  const all =
    question !== "evaluate" && words.some((word) => word.startsWith("-"))
      ? ["--", ...words]
      : words;
  return [program, question, ...[runFolder(), ...all].map(shellWord)].join(" ");
}

function repeatCommand() {
  const folder = runFolder();
  return `${data.program} --config ${shellWord(`${folder}/run.json`)} --out ${shellWord(`${folder}_again`)}`;
}
