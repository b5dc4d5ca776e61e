// What the user chose for related tables, and how that is put to the API.

import { linkEnd } from "../../../shared/related/ends.js";
import { originOf } from "../../../shared/related/index.js";
import { Reading } from "../reading.js";

/** One table of a file. Only the target's columns can hold the label. */
class TableReading extends Reading {
  isLeftOut = false;

  constructor(name, choices) {
    super();
    Object.assign(this, { name, choices });
  }

  get part() {
    return this.choices.target === this ? "nodes" : "features";
  }
}

export class TableChoices {
  /** In the order of the preview. Those that are left out stay, so that they can be taken back. */
  tables = [];
  /** The table that the user chose to label, or null while the service decides. */
  chosenTarget = null;
  /** Every link, once the user has changed one. Null while the service finds them. */
  #ownLinks = null;
  #answer = { tables: [], links: [] };

  get used() {
    return this.tables.filter((table) => !table.isLeftOut);
  }

  get target() {
    const found = this.#answer.tables.find((table) => table.target)?.name;
    if (this.used.includes(this.chosenTarget)) return this.chosenTarget;
    return this.used.find(({ name }) => name === found) ?? null;
  }

  get hasOwnLinks() {
    return this.#ownLinks !== null;
  }

  /** The tables and links to draw. They are there even if the service refuses one of the links. */
  schema() {
    const report = (table) => ({
      ...table.preview,
      name: table.name,
      target: table === this.target,
    });
    const measured = (own) => {
      const found = this.#answer.links.find(({ from, to }) => from === own.from && to === own.to);
      return { ...own, matched: found?.matched, used: found?.used };
    };
    const links = this.hasOwnLinks ? this.#usedLinks().map(measured) : this.#answer.links;
    return { tables: this.used.map(report), links };
  }

  keysOfSeveralColumns() {
    const keys = this.#answer.tables.map((table) => table.key_columns);
    const distinct = new Map(keys.map((key) => [key.join(), key]));
    return [...distinct.values()].filter((key) => key.length > 1);
  }

  /** A column has one link at most, so this replaces any other from it. */
  addLink(from, to) {
    this.removeLink(from);
    this.#ownLinks.push({ from, to, declared: true, origin: "Added by you" });
  }

  removeLink(from) {
    // The service calls every link that it is sent declared, so where each came from is kept here.
    this.#ownLinks ??= this.#answer.links.map((link) => ({ ...link, origin: originOf(link) }));
    this.#ownLinks = this.#ownLinks.filter((link) => link.from !== from);
  }

  resetLinks() {
    this.#ownLinks = null;
  }

  /** As the service does with a declared key, a link to a table that is left out joins by value. */
  #usedLinks() {
    const names = this.used.map(({ name }) => name);
    const isUsed = (end) => end !== null && names.includes(linkEnd(end, this.tables).table);
    return this.#ownLinks
      .filter(({ from }) => isUsed(from))
      .map((link) => (isUsed(link.to) ? link : { ...link, to: null }));
  }

  /** No option may name a table whose file has gone, or has been replaced. */
  keepTablesOf(uploads) {
    const holdsTables = (upload) => uploads.includes(upload) && upload.chosenPart !== "labels";
    this.tables = this.tables.filter(({ upload }) => holdsTables(upload));
    if (!this.tables.length) this.resetLinks();
  }

  options() {
    const changed = this.used.filter((table) => Object.keys(table.options()).length);
    return {
      // Even when it is empty, this option has the files read as related tables.
      ignore_tables: this.tables.filter((table) => table.isLeftOut).map(({ name }) => name),
      ...(this.used.includes(this.chosenTarget) && { target_table: this.chosenTarget.name }),
      ...(this.hasOwnLinks && { links: this.#usedLinks().map(({ from, to }) => ({ from, to })) }),
      files: Object.fromEntries(changed.map((table) => [table.name, table.options()])),
    };
  }

  /** Takes in the answer to a request that had these options. */
  learn(answer, uploads) {
    this.#answer = answer;
    const known = new Map(this.tables.map((table) => [table.name, table]));
    const read = answer.files
      .filter((file) => file.table !== null)
      .map((preview) => {
        const table = known.get(preview.table) ?? new TableReading(preview.table, this);
        table.upload = uploads.find(({ name }) => name === preview.file);
        return [table, preview];
      });
    // If no table could be read, the choices wait for the fault to be mended.
    if (!read.length) return;
    const tables = read.map(([table]) => table);
    const kept = this.tables.filter((table) => table.isLeftOut || tables.includes(table));
    this.tables = [...new Set([...kept, ...tables])];
    for (const [table, preview] of read) table.learn(preview);
  }
}
