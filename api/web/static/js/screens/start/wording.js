// The service's messages name the API's options. Here they name the page's controls instead.

import { PARTS } from "./roles.js";
import { SETTINGS } from "./settings.js";
import { TAG_CHOICES } from "./tag_menu.js";

const ROLES = {
  id_column: "Id",
  label_column: "Label",
  source_column: "Source",
  target_column: "Target",
  weight_column: "Weight",
  feature_columns: "Feature",
  text_columns: "Text",
  ignore_columns: "Ignored",
};
const ROLE = `(${Object.keys(ROLES).join("|")})`;
const SETTING = `(${Object.keys(SETTINGS).join("|")})`;
const PART = `(${Object.keys(PARTS).join("|")})`;
// Users' own text stands in quotes, or is a file's name, and must stay as it is.
const USERS_TEXT = /((?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)|\S+\.\w{2,}\b)/;

const role = (option) => `the role “${ROLES[option]}”`;
const choice = (option, value) => SETTINGS[option].choices().find(([each]) => each === value)[1];

/** In order. Each is a pattern, and what takes its place. */
const PHRASES = [
  ["send them as the part tables", "tick “These are related tables”"],
  ["set the option target_table or id_column", "choose another “Table to label” or “Id” column"],
  ["set the option target_table", "choose another “Table to label”"],
  ["in the option target_table", "as the “Table to label”"],
  ["the option target_table", "the menu “Table to label”"],
  ["Leave it out of the option links", "Press “Remove” beside it"],
  ["list (?:the right ones|its links) in the option links", "use “Add a link” to replace it"],
  ["Add their keys to the option links", "Use “Add a link” for their keys"],
  ["change the option links", "remove or replace the link"],
  ["the option links", "the list of links"],
  ["name them in ignore_tables", "untick “Use” beside them"],
  ["name (it|them) in the option ignore_tables", (_, it) => `untick “Use” beside ${it}`],
  ["the option ignore_tables", "the list of tables"],
  ["set (?:the option )?label_separator to", "have the menu Tags separate them by"],
  ["set the option multi_label(?: to true)?", `set Tags to “${TAG_CHOICES.lists}”`],
  [
    "set multi_label to false|(?<=silence this, )set it to false",
    `set Tags to “${TAG_CHOICES.none}”`,
  ],
  ["the option (?:label_separator|multi_label)", "the menu Tags"],
  ["another label_separator", "another separator in the menu Tags"],
  ["The option ignore_columns names it\\.", "You left it out."],
  ["feature_columns leaves it out\\.", "The role “Feature” would use it."],
  ["name it in the options id_column and text_columns", "give it the role “Id and text”"],
  ["set the options source_column and target_column", "choose a “Source” and a “Target” column"],
  [`(?:name|list) ([\\w ]{2,25}) in the option ${ROLE}`, (_, it, as) => `give ${it} ${role(as)}`],
  [`set the option ${ROLE}`, (_, option) => `give a column ${role(option)}`],
  [`(?:the option |in )?${ROLE}`, (_, option) => role(option)],
  ["add it to the option missing_labels", "press “Not a class” beside it"],
  ["the option header to true", `Header to “${choice("header", true)}”`],
  ["the option header to false", `Header to “${choice("header", false)}”`],
  ["set the option day_first to true or false", "set Dates, under “More about this file”"],
  ["the option directed", `the Direction “${choice("directed", true)}”`],
  [`the option ${SETTING}`, (_, option) => `the menu ${SETTINGS[option].name}`],
  [`Send it as ${PART}(, not as \\w+)?`, (_, part) => `Set Holds to “${PARTS[part].name}”`],
  [
    `The part ${PART} was sent (\\d+) times\\. Join its files into one\\.`,
    (_, part, times) =>
      `${times} files hold “${PARTS[part].name}”, and only one may. Join them into one, remove one, or change what it holds.`,
  ],
  ["Features belong in nodes or features\\.", `To use it, set Holds to “${PARTS.nodes.name}”.`],
  ["Label a few nodes of each class\\.", "Press “Label rows first” to label a few of each class."],
  ["a job's class_descriptions", "the names of classes"],
  ["in the spec's `class_descriptions`", "under Classes"],
  ["`class_descriptions` adds", "You named"],
].map(([pattern, replacement]) => [new RegExp(pattern, "gi"), replacement]);

export function inPageWords(message) {
  const reworded = (piece) => PHRASES.reduce(replaceKeepingCapital, piece);
  const pieces = message.split(USERS_TEXT);
  return pieces.map((piece, place) => (place % 2 ? piece : reworded(piece))).join("");
}

function replaceKeepingCapital(piece, [pattern, replacement]) {
  return piece.replace(pattern, (found, ...groups) => {
    const next = typeof replacement === "string" ? replacement : replacement(found, ...groups);
    return /^[A-Z]/.test(found) ? next.charAt(0).toUpperCase() + next.slice(1) : next;
  });
}
