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
const PART_WORDS = /edge(s|list)?|nodes?|labels?|features?/gi;

export function guessPart(fileName) {
  return PARTS_BY_NAME.find(([, pattern]) => pattern.test(fileName.toLowerCase()))?.[0] ?? "nodes";
}

/** `books-edges.csv` suggests "books". */
export function guessName(fileNames) {
  const stems = fileNames.map((name) => name.split(".")[0]);
  const named = stems.map((stem) => stem.replace(PART_WORDS, "").replace(/^[-_ ]+|[-_ ]+$/g, ""));
  return named.find(Boolean) ?? fileNames.join(", ");
}
