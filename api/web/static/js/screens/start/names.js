// Names for the files of an upload, and for the dataset that they make.

export const LONGEST_NAME = 200;
const PART_WORDS = /^(edge(s|list)?|nodes?|labels?|features?)$/i;

/** `books-edges.csv` suggests "books". `words.npz` beside `edges.csv` names only a view. */
export function datasetNameFor(uploads) {
  const isView = ({ part, name }) => part === "features" || /features?(?![a-z])/i.test(name);
  const ofWhole = uploads.filter((upload) => !isView(upload));
  const names = ofWhole.map(({ name }) => withoutPart(stem(name)));
  const suggested = uploads.length === 1 ? stem(uploads[0].name) : names.find(Boolean);
  return (suggested || uploads.map(({ name }) => name).join(", ")).slice(0, LONGEST_NAME);
}

/** A form would escape these marks, and the file's options would then name no file. */
export const sendableName = (name) => name.replace(/["\\\p{Cc}]/gu, "_");

/** `tickets.csv` becomes `tickets (2).csv`. */
export function unusedName(name, taken) {
  for (let number = 2; ; number++) {
    const numbered = `${stem(name)} (${number})${name.slice(stem(name).length)}`;
    if (!taken.includes(numbered)) return numbered;
  }
}

const stem = (name) => name.split(".")[0];

function withoutPart(name) {
  const pieces = name.split(/([-_ ]+)/).filter((piece) => !PART_WORDS.test(piece));
  return pieces.join("").replace(/^[-_ ]+|[-_ ]+$/g, "");
}
