// First guesses from file names. The user can change each of them.

const PARTS_BY_NAME = [
  ["graph", /\.(graphml|gexf|gml|mat)(\.gz)?$|node.?link/],
  ["edges", /edge|adjacen|relation|cites|(^|[^a-z])links/],
  ["labels", /label|target|truth|class/],
  ["nodes", /node|vertices|\.content/],
  ["features", /feat|attrib|\.np[yz]$/],
  ["graph", /\.json(\.gz)?$/],
  ["edges", /graph|\.mtx(\.gz)?$/],
];
export const LONGEST_NAME = 200;
const PART_WORDS = /edge(s|list)?|nodes?|labels?|features?/gi;

export function guessPart(fileName) {
  return PARTS_BY_NAME.find(([, pattern]) => pattern.test(fileName.toLowerCase()))?.[0] ?? "nodes";
}

/** `books-edges.csv` suggests "books". `words.npz` beside `edges.csv` names only a view. */
export function guessName(fileNames) {
  const stems = fileNames.map((name) => name.split(".")[0]);
  const named = stems.map((stem) => stem.replace(PART_WORDS, "").replace(/^[-_ ]+|[-_ ]+$/g, ""));
  const isOfWhole = (name, index) => name && guessPart(fileNames[index]) !== "features";
  return named.find(isOfWhole) ?? fileNames.join(", ").slice(0, LONGEST_NAME);
}
