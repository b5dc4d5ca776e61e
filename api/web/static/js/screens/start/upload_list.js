// The first step: the files that make up the upload, as they are added, replaced and removed.

import { fill, h } from "../../shared/dom.js";
import { screenSignal } from "../../shared/lifetime.js";
import { action, failure, text } from "../../shared/widgets.js";
import { dropZone } from "./drop_zone.js";
import { unusedName } from "./names.js";
import { Upload } from "./upload.js";

const EXAMPLE_FILES = ["edges.csv", "labels.csv"];

/** `changed` is called after each change to `uploads`. */
export function uploadList(changed) {
  const uploads = [];
  const notices = h("div.stack.tight", { "aria-live": "polite" });
  const example = h("button.quiet", { onclick: action(notices, useExample) }, "Use the example");
  const zone = dropZone(add, example);
  let adding = Promise.resolve();

  /** Copying takes a moment, and files must join in the order in which they were dropped. */
  function add(files) {
    adding = adding.then(async () => {
      fill(notices);
      for (const file of files) {
        await Upload.of(file).then(take, (error) => notices.append(failure(error.message)));
      }
      update();
    });
  }

  function take(upload) {
    if (uploads[0]?.isExample) {
      uploads.length = 0;
      notices.append(h("p.notice", "Your files take the place of the example’s."));
    }
    const earlier = uploads.find(({ name }) => name === upload.name);
    if (!earlier) return uploads.push(upload);
    upload.takeChoicesOf(earlier);
    uploads[uploads.indexOf(earlier)] = upload;
    notices.append(replacement(earlier, upload));
  }

  function replacement(earlier, later) {
    const onclick = () => {
      if (uploads.includes(later)) {
        const names = uploads.map(({ name }) => name);
        later.name = unusedName(later.name, names);
        later.reset();
      }
      uploads.push(earlier);
      notice.remove();
      updateFromZone();
    };
    const said = h("span", text(later.name), " replaced the earlier file of that name.");
    const notice = h("p.notice.row.apart", said, h("button", { onclick }, "Keep both"));
    return notice;
  }

  function remove(upload) {
    uploads.splice(uploads.indexOf(upload), 1);
    fill(notices);
    updateFromZone();
  }

  async function useExample() {
    const fetched = await Promise.all(EXAMPLE_FILES.map(exampleUpload));
    uploads.splice(0, uploads.length, ...fetched);
    updateFromZone();
  }

  /** The button that was pressed is about to go, and the keyboard needs a place to go on from. */
  function updateFromZone() {
    zone.querySelector("button").focus({ preventScroll: true });
    update();
  }

  function update() {
    example.hidden = uploads.length > 0;
    changed();
  }

  return { uploads, elements: [zone, notices], remove, useExample };
}

async function exampleUpload(name) {
  const response = await fetch(`static/example/${name}`, { signal: screenSignal() });
  if (!response.ok) throw new Error("This installation lacks the example’s files.");
  const upload = await Upload.of(new File([await response.blob()], name));
  return Object.assign(upload, { isExample: true });
}
