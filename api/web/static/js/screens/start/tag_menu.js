// Whether a label is one class or a list of tags, and what separates those.

import { fill, h } from "../../shared/dom.js";
import { field, select } from "../../shared/widgets.js";

const SEPARATORS = {
  "|": "a bar",
  ";": "a semicolon",
  ",": "a comma",
  "/": "a slash",
  " ": "a space",
};
export const TAG_CHOICES = {
  none: "No tags: one class a row",
  lists: "In lists, or a row for each tag",
};
const CHOICES = [
  ["", "Automatic"],
  ["none", TAG_CHOICES.none],
  ...Object.entries(SEPARATORS).map(([mark, name]) => [mark, `Separated by ${name}`]),
  ["other", "Separated by something else"],
  ["lists", TAG_CHOICES.lists],
];

/** `changed` is called when the files have to be read again. */
export function tagMenu(changed) {
  const menu = select(CHOICES, "", { "aria-label": "Tags", onchange });
  const other = h("input", { size: 6, onchange: changed });
  const otherField = field("Between two tags", other);
  const offer = h("div.row");
  otherField.hidden = true;

  function onchange() {
    otherField.hidden = menu.value !== "other";
    changed();
  }

  function options() {
    if (menu.value === "none" || menu.value === "lists")
      return { multi_label: menu.value === "lists" };
    const separator = menu.value === "other" ? other.value : menu.value;
    return separator ? { label_separator: separator } : {};
  }

  function update(dataset) {
    const hasTags = menu.value === "" && dataset?.multi_label;
    menu.options[0].text = hasTags ? "Automatic: tags" : "Automatic";
    const warning = dataset?.warnings.find(({ code }) => code === "labels_look_like_tags");
    const [, mark = "lists"] = /label_separator to "(.)"\. [^"]*$/.exec(warning?.detail) ?? [];
    const button = (kind, value, name) => {
      const onclick = () => {
        menu.value = value;
        menu.focus();
        onchange();
      };
      return h(kind, { onclick }, name);
    };
    fill(
      offer,
      warning && [
        button("button.primary", mark, "Read them as tags"),
        button("button", "none", "Keep them as classes"),
      ],
    );
  }

  return { elements: [offer, h("div.row", field("Tags", menu), otherField)], options, update };
}
