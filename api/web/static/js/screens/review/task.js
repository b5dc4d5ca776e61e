// What all the parts of a review know: the project as it last stood, its classes, and the reviewer.

import { get } from "../../shared/api.js";
import { classStyles } from "../../shared/classes.js";
import { classWords, joinTags, tagsOf } from "../../shared/tags.js";

const MOST_QUERY_CHARACTERS = 4000;

/** Sends "change" when the project has been read again, and "round" if it has another model. */
export class Task extends EventTarget {
  #readProject;

  /** `key` has the API key's `name`, which may be null, and its `role`. */
  constructor(project, readProject, reviewer, key) {
    super();
    this.#readProject = readProject;
    Object.assign(this, { project, reviewer, path: `projects/${project.name}` });
    Object.assign(this, { sender: key.name, mayWrite: key.role === "write" });
    /** Null unless rows have tags. */
    this.separator = project.label_separator;
    this.words = classWords(this.separator);
  }

  async refresh() {
    const before = this.project;
    this.project = await this.#readProject();
    this.dispatchEvent(new Event("change"));
    if (this.project.current_job_id !== before.current_job_id)
      this.dispatchEvent(new Event("round"));
  }

  /** A job, the history and a row in hand may all name a class that has since been renamed. */
  presentName(label) {
    const { classes, renames } = this.project;
    const renamed = (name, one) => (name === one.old ? one.new : name);
    const names = tagsOf(label, this.separator).map((name) =>
      classes.includes(name) ? name : renames.reduce(renamed, name),
    );
    return this.separator ? joinTags(names, this.separator) : names[0];
  }

  /** A label's tags, or its one class, by their present names. */
  tagsOf = (label) => tagsOf(this.presentName(label), this.separator);

  /** Tags go as a list, because the service takes the empty text for a withdrawal. */
  asSent = (label) => (this.separator && label !== null ? tagsOf(label, this.separator) : label);

  chip = (label) => classStyles(this.project.classes, this.separator).chip(this.presentName(label));

  /** The project's classes and `more`. A new one goes last, so that the others keep their keys. */
  classes(more) {
    const name = `graphlabel.classes.${this.project.name}`;
    const present = new Set([...this.project.classes, ...more]);
    const earlier = JSON.parse(localStorage.getItem(name)) ?? [];
    const ordered = [...new Set([...earlier.filter((label) => present.has(label)), ...present])];
    try {
      localStorage.setItem(name, JSON.stringify(ordered));
    } catch {
      // With its storage full, the browser forgets the order and no more.
    }
    return ordered;
  }
}

/** The items that `route` has for these nodes. Long ids take several requests. */
export async function itemsOf(route, ids, options, signal) {
  const queries = [];
  for (const id of ids) {
    if (!queries.length || String(queries.at(-1)).length > MOST_QUERY_CHARACTERS) {
      queries.push(new URLSearchParams({ ...options, limit: 10_000 }));
    }
    queries.at(-1).append("node_id", id);
  }
  const pages = await Promise.all(queries.map((query) => get(`${route}?${query}`, {}, signal)));
  return pages.flatMap((page) => page.items);
}

/** By node id, the rows that `path`, a project or a job, has for these nodes. */
export async function rowsOf(path, ids, options, signal) {
  const rows = await itemsOf(`${path}/labels`, ids, options, signal);
  return new Map(rows.map((row) => [row.node_id, row]));
}
