// How a file, or one table of a file, is read: what the user chose, and what the service found.

import { foundRole, roleOptions, standingChoices } from "./roles.js";

let choicesMade = 0;

export class Reading {
  /** Null while the service decides. */
  chosenPart = null;
  /** The API's options for this file, other than the roles of its columns. */
  settings = {};
  /** Those of the preview, each with the service's own `guess` and any `choice` of the user's. */
  columns = [];
  preview = null;

  get part() {
    return this.chosenPart ?? this.preview?.part ?? null;
  }

  get isChanged() {
    return this.chosenPart !== null || Object.keys(this.options()).length > 0;
  }

  options() {
    return { ...this.settings, ...roleOptions(this.part, this.columns) };
  }

  choosePart(part) {
    this.chosenPart = part;
    for (const column of this.columns) column.guess = null;
  }

  chooseRole(column, role) {
    // A role means something only within its part, which must therefore stay.
    this.chosenPart ??= this.part;
    Object.assign(column, { choice: role, chosenAt: ++choicesMade });
  }

  /** A value of undefined leaves the option to the service. */
  set(option, value) {
    if (value === undefined) delete this.settings[option];
    else this.settings[option] = value;
  }

  reset() {
    this.settings = {};
    this.forgetRoles();
  }

  forgetRoles() {
    this.chosenPart = null;
    for (const column of this.columns) column.choice = null;
  }

  /** For a newer version of the same file. */
  takeChoicesOf({ chosenPart, settings, columns }) {
    const copies = columns.map((column) => ({ ...column }));
    Object.assign(this, { chosenPart, settings: { ...settings }, columns: copies });
  }

  /** Takes in the answer to a request that had this file's present options. */
  learn(preview) {
    const areFeaturesListed = "feature_columns" in this.options();
    this.preview = preview;
    if (preview.format === null) return;
    this.columns = this.#carriedOver(preview.columns);
    const choices = standingChoices(this.part, this.columns);
    for (const column of this.columns) {
      const isLeftToService =
        !areFeaturesListed && (choices.get(column) ?? "feature") === "feature";
      if (isLeftToService && column.role) column.guess = foundRole(column);
    }
  }

  /** A choice follows its column's name, or its place if the names change, as with the header. */
  #carriedOver(columns) {
    const byName = new Map(this.columns.map((column) => [column.name, column]));
    const names = new Set(columns.map(({ name }) => name));
    const earlier = ({ name }, place) => {
      const inPlace = this.columns[place];
      if (inPlace?.name === name) return inPlace;
      const isRenamed = columns.length === this.columns.length && !names.has(inPlace.name);
      const other = byName.get(name) ?? (isRenamed ? inPlace : {});
      return { choice: other.choice, chosenAt: other.chosenAt, guess: other.guess };
    };
    return columns.map((column, place) => Object.assign(earlier(column, place), column));
  }
}
