// One file of an upload: its content, what the user chose for it, and how the service read it.

import { copyOf } from "../../shared/datasets.js";
import { sendableName } from "./names.js";
import { Reading } from "./reading.js";

export class Upload extends Reading {
  isExample = false;

  /** Takes a copy, so that the job gets what was previewed, whatever happens on the disk. */
  static async of(picked) {
    return new Upload(await copyOf(picked), picked);
  }

  constructor(content, picked) {
    super();
    this.picked = picked;
    this.file = new File([content], sendableName(picked.name));
  }

  get name() {
    return this.file.name;
  }

  set name(name) {
    this.file = new File([this.file], name);
  }

  /** For a file of related tables, which have the columns. `previews` are those of its tables. */
  learnTables(previews) {
    const earlier = this.preview ?? { format: null, header: null, sheets: [] };
    const [first = earlier, ...others] = previews;
    const rows = previews.length === 1 ? first.rows : null;
    const header = others.length ? null : first.header;
    this.preview = { ...first, part: "tables", problem: null, rows, header, notes: [] };
    this.columns = [];
  }

  /** True once after a change. Only some browsers can tell: they refuse to read the file again. */
  async hasChangedOnDisk() {
    try {
      await this.picked?.slice(0, 1).arrayBuffer();
      return false;
    } catch {
      this.picked = null;
      return true;
    }
  }
}
