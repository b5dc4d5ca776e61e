// A list of tags travels as one label: its tags, sorted and joined by the dataset's separator.

/** As a filter, and in a cell, it stands for the empty list. */
export const NO_TAGS = "[]";

/** The empty text is a label too: a list of no tags. */
export const isLabel = (value) => typeof value === "string";

/** Without a `separator`, a label is one class. */
export const tagsOf = (label, separator) => (separator ? tidy(label.split(separator)) : [label]);

export const joinTags = (tags, separator) => tidy(tags).join(separator);

const tidy = (tags) =>
  [...new Set([...tags].map((tag) => tag.trim()))].filter(Boolean).sort(byCodePoints);

/** As the service sorts, so that the same list is the same text on both sides. */
function byCodePoints(one, other) {
  const [a, b] = [one, other].map((tag) => [...tag].map((letter) => letter.codePointAt(0)));
  const place = a.findIndex((point, at) => point !== b[at]);
  return place < 0 ? a.length - b.length : a[place] - (b[place] ?? -1);
}

/** What the page calls the classes of a dataset or project with this separator. */
export const classWords = (separator) =>
  separator
    ? { one: "tag", many: "tags", One: "Tag", Many: "Tags" }
    : { one: "class", many: "classes", One: "Class", Many: "Classes" };
