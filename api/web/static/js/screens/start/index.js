// From files to a job. Every change is tried as a dry run, so nothing is stored until Run.

import { post } from "../../shared/api.js";
import { classStyles } from "../../shared/classes.js";
import { datasetFacts } from "../../shared/datasets.js";
import { fill, h, keepingFocus, setTitle } from "../../shared/dom.js";
import { latestOnly, screenSignal, wasAborted } from "../../shared/lifetime.js";
import { methodForm } from "../../shared/methods.js";
import { action, card, failure, field, loading, readJson, warnings } from "../../shared/widgets.js";
import { fileEditor } from "./file_editor.js";
import { guessName, guessPart, LONGEST_NAME } from "./guesses.js";

const CLASSES_SHOWN = 30;

export async function startScreen(query) {
  setTitle("New job");
  /** By file name: the `file`, its `part`, its `options`, the last `report`, and `isUnread` after a refusal. */
  const uploads = new Map();
  const [editors, summary, problem] = [h("div.stack"), h("div.stack"), h("div")];
  const name = h("input", { maxlength: LONGEST_NAME });
  const options = h("textarea", { rows: 3, placeholder: '{"missing_labels": ["", "?"]}' });

  function form() {
    const body = new FormData();
    for (const { part, file } of uploads.values()) body.append(part, file);
    const { files, ...general } = readJson(options, "The options");
    const own = Object.fromEntries([...uploads].map(([file, upload]) => [file, upload.options]));
    body.append("options", JSON.stringify({ ...general, files: { ...own, ...files } }));
    return body;
  }

  const check = latestOnly(async (signal) => {
    drawEditors();
    if (!uploads.size) return;
    fill(summary, loading("Reading the files…"));
    try {
      const dataset = await post("datasets", form(), { query: { dry_run: true }, signal });
      for (const [file, upload] of uploads) {
        upload.report = dataset.files.find((report) => report.file === file);
      }
      fill(summary, understood(dataset));
    } catch (error) {
      if (wasAborted(error)) return;
      for (const upload of uploads.values()) upload.isUnread = true;
      fill(summary, failure(error.message));
    }
    drawEditors();
  });

  function drawEditors() {
    const editor = (upload) => fileEditor(upload, check, () => discard(upload));
    keepingFocus(() => fill(editors, [...uploads.values()].map(editor)));
    laterSteps.hidden = !uploads.size;
  }

  function add(files) {
    for (const file of files)
      uploads.set(file.name, { file, part: guessPart(file.name), options: {} });
    name.placeholder = guessName([...uploads.keys()]);
    check();
  }

  function discard(upload) {
    uploads.delete(upload.file.name);
    add([]);
  }

  async function useExample() {
    const files = await Promise.all(["edges.csv", "labels.csv"].map(exampleFile));
    uploads.clear();
    name.value = "Karate club";
    add(files);
  }

  function start(spec) {
    const body = form();
    body.append("name", name.value.trim() || name.placeholder);
    body.append("spec", JSON.stringify(spec));
    return post("label", body);
  }

  options.addEventListener("change", check);
  const laterSteps = h(
    "div.stack",
    { hidden: true },
    card(
      "2. Check how they were read",
      null,
      summary,
      editors,
      h("details", h("summary", "More options"), field("Upload options, as JSON", options)),
    ),
    card("3. Choose a method", null, methodForm(start, field("Dataset name", name))),
  );
  if (query.has("example")) await useExample();
  const about = "Labels for some nodes, and the edges or features of all of them.";
  return [
    h("h1", "New job"),
    card("1. Add your files", about, dropZone(add, action(problem, useExample)), problem),
    laterSteps,
  ];
}

function understood(dataset) {
  const { chip } = classStyles(dataset.classes);
  const more = dataset.classes.length - CLASSES_SHOWN;
  return [
    datasetFacts(dataset),
    h("div.row", dataset.classes.slice(0, CLASSES_SHOWN).map(chip), more > 0 && `and ${more} more`),
    warnings(dataset.warnings),
  ];
}

async function exampleFile(name) {
  const response = await fetch(`static/example/${name}`, { signal: screenSignal() });
  if (!response.ok) throw new Error("This installation lacks the example’s files.");
  return new File([await response.blob()], name);
}

function dropZone(add, useExample) {
  const onchange = () => {
    add([...picker.files]);
    picker.value = "";
  };
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange });
  const zone = h(
    "div.drop.stack.tight",
    h("strong", "Drop files here"),
    h("small", "CSV, Excel, Parquet, JSON, NumPy, MATLAB, GraphML, GEXF, GML and more"),
    h(
      "div.row",
      h("button", { onclick: () => picker.click() }, "Choose files"),
      h("button.quiet", { onclick: useExample }, "Use the example"),
    ),
    picker,
  );
  // The whole window takes a drop: beside the zone, the browser would leave the page for the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    const listener = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") add([...event.dataTransfer.files]);
    };
    addEventListener(type, listener, { signal: screenSignal() });
  }
  return zone;
}
