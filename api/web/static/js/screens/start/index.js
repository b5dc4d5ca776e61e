// From files to a job. Every change is shown by a preview, so nothing is stored until Run.

import { ApiError, create, post } from "../../shared/api.js";
import { datasetFacts } from "../../shared/datasets.js";
import { fill, h, setTitle } from "../../shared/dom.js";
import { latestOnly, screenSignal, wasAborted } from "../../shared/lifetime.js";
import { methodForm } from "../../shared/methods.js";
import { projectOfUpload } from "../../shared/projects.js";
import { card, failure, field, readJson, select, warnings } from "../../shared/widgets.js";
import { classEditor } from "./class_editor.js";
import { fileEditor } from "./file_editor.js";
import { datasetNameFor, LONGEST_NAME } from "./names.js";
import { relatedMode } from "./related/index.js";
import { tagMenu } from "./tag_menu.js";
import { uploadList } from "./upload_list.js";
import { inPageWords } from "./wording.js";

const ABOUT_FILES =
  "One spreadsheet of texts is enough, with or without labels. So is a graph, a table of features, or the tables of a database, with a few labels.";
const ABOUT_RUN =
  "Run has the model label every row now. “Label rows first” opens them for you and your team to label, and trains when you ask.";
const CHOOSE_TARGET = "Choose the table to label, and the column that holds its labels.";
// These stand beside the classes. `no_labels` gives way to the advice there.
const CLASS_WARNINGS = new Set([
  ...["placeholder_labels", "similar_labels", "single_label_classes", "untrained_classes"],
  ...["labels_look_like_tags", "one_tag_each", "mostly_untagged"],
]);

export async function startScreen(query) {
  setTitle("New job");
  const { uploads, elements, remove, useExample } = uploadList(check);
  const [classes, tags, related] = [
    classEditor(check),
    tagMenu(check),
    relatedMode(uploads, check),
  ];
  const editors = new WeakMap();
  const [summary, files] = [h("div.stack"), h("div.stack")];
  const [classWarnings, leftOut] = [h("div.stack.tight"), h("div")];
  const [activity, encoderPlace] = [h("small.activity", { role: "status" }), h("span")];
  const name = h("input", { maxlength: LONGEST_NAME, size: 28 });
  const options = h("textarea", { rows: 3, spellcheck: "false", onchange: check });
  /** The last preview, and a promise that the newest request for one has ended. */
  let [preview, checked] = [null, null];
  let encoder = null;

  function form(sent, partOf, ofTables = related.options()) {
    const body = new FormData();
    for (const upload of sent) body.append(partOf(upload), upload.file);
    const { files: typed, ...general } = readJson(options, "The options");
    // A file whose tables are all left out is not read, so no option may name it.
    const changed = sent.filter((upload) => upload.isChanged && !related.isLeftOut(upload));
    const own = Object.fromEntries(changed.map((upload) => [upload.name, upload.options()]));
    const files = { ...own, ...ofTables.files, ...typed };
    const all = { ...classes.options(), ...tags.options(), ...ofTables, ...general, files };
    body.append("options", JSON.stringify(all));
    return body;
  }

  const previewForm = (ofTables) =>
    form(uploads, (upload) => upload.chosenPart ?? "files", ofTables);

  async function previewOf(body, signal) {
    const answer = await post("datasets/preview", body, { signal });
    signal.throwIfAborted();
    return answer;
  }

  const read = latestOnly(async (signal) => {
    related.followFiles();
    drawFiles();
    if (!uploads.length) return;
    fill(activity, h("span.loading", "Reading the files…"));
    try {
      // Columns may turn out to have other names, and the roles that were chosen then follow them.
      for (let sent; sent !== previewForm().get("options");) {
        const body = previewForm();
        const answer = await previewOf(body, signal);
        related.learn(answer);
        if (related.isWorthTrying(answer)) {
          related.judge(await previewOf(previewForm({ ignore_tables: [] }), signal));
        }
        [preview, sent] = [answer, body.get("options")];
      }
      drawPreview();
    } catch (error) {
      if (wasAborted(error)) return;
      preview = null;
      fill(summary, failure(error.message), h("p", h("button", { onclick: check }, "Try again")));
    }
    fill(activity);
    drawFiles();
  });

  function check() {
    checked = read();
  }

  function drawFiles() {
    laterSteps.hidden = !uploads.length;
    const shown = uploads.map((upload) => {
      if (!editors.has(upload))
        editors.set(
          upload,
          fileEditor(upload, check, () => remove(upload)),
        );
      editors.get(upload).update(preview?.dataset, related.isOn());
      return editors.get(upload).element;
    });
    const isInPlace = (element, place) => files.children[place] === element;
    if (shown.length !== files.children.length || !shown.every(isInPlace)) fill(files, shown);
    related.update();
    classStep.hidden = !preview?.dataset;
    noClassesYet.hidden = !classStep.hidden;
  }

  function drawPreview() {
    const { dataset, problem, text_encoders: encoders } = preview;
    const notices = (areOfClasses) =>
      warnings(
        (dataset?.warnings ?? [])
          .filter(({ code }) => code !== "no_labels" && CLASS_WARNINGS.has(code) === areOfClasses)
          .map(({ detail }) => ({ detail: inPageWords(detail) })),
      );
    // Nothing is wrong with tables of which the user has not yet chosen one.
    const isUnchosen = problem?.code === "unclear_target_table" && !related.target();
    const refusal = isUnchosen
      ? warnings([{ detail: CHOOSE_TARGET }])
      : problem && failure(inPageWords(problem.detail));
    fill(summary, refusal, dataset && datasetFacts(dataset), notices(false));
    fill(classWarnings, notices(true));
    tags.update(dataset);
    if (dataset) classes.update(dataset, hasText());
    const unread = uploads.filter((upload) => upload.preview.problem).map((each) => each.name);
    const detail = `The job will run without ${unread.join(", ")}, which could not be read.`;
    fill(leftOut, dataset && unread.length > 0 && warnings([{ detail }]));
    name.placeholder = uploads[0].isExample ? "Karate club" : suggestedName();
    encoder ??= encoderMenu(encoders);
    if (!encoderPlace.children.length) fill(encoderPlace, field("Text encoder", encoder));
    encoderPlace.hidden = !hasText() || encoders.length < 2;
  }

  const suggestedName = () =>
    (uploads.length > 1 && related.target()?.name.slice(0, LONGEST_NAME)) ||
    datasetNameFor(usable());

  const usable = () => uploads.filter((upload) => !upload.preview?.problem);

  const hasText = () =>
    (related.isOn() ? [related.target()].filter(Boolean) : usable()).some(({ columns }) =>
      columns.some(({ role, encoding }) => encoding === "text" && role !== "attribute"),
    );

  async function finalForm() {
    if (!preview) check();
    for (let awaited; awaited !== checked;) await (awaited = checked);
    if (preview?.problem?.code === "unclear_target_table") throw new Error(CHOOSE_TARGET);
    if (!preview?.dataset) throw new Error("The files could not be read. Step 2 says why.");
    for (const upload of usable()) {
      if (!(await upload.hasChangedOnDisk())) continue;
      throw new Error(
        `${upload.name} changed on disk after you added it. Add it again for its new content, or press Run again to use it as it was.`,
      );
    }
    const body = form(usable(), (upload) => upload.part);
    body.append("name", name.value.trim() || name.placeholder);
    return body;
  }

  async function run(spec) {
    const body = await finalForm();
    body.append("spec", JSON.stringify(withTextFields(spec)));
    classes.requireEnough();
    return `/jobs/${(await create("label", body).catch(reworded)).id}`;
  }

  async function labelFirst(spec) {
    const project = await projectOfUpload(await finalForm(), withTextFields(spec)).catch(reworded);
    return `/projects/${project.name}/review`;
  }

  function withTextFields(spec) {
    if (spec.method === "auto") {
      const chosen = !encoderPlace.hidden && { text_encoder: encoder.value };
      return { class_descriptions: classes.descriptions(), ...chosen, ...spec };
    }
    if (classes.hasAdded()) throw new Error("Only the method Automatic finds classes by name.");
    return spec;
  }

  const ways = { Run: run, "Label rows first": labelFirst };
  const classStep = h("div.stack", classes.elements);
  const noClassesYet = h("p.muted", "They show here once the files are read.");
  const laterSteps = h(
    "div.stack",
    card(
      ["2. Check how they were read", activity],
      null,
      summary,
      related.elements,
      files,
      h("details", h("summary", "More options"), field("Upload options, as JSON", options)),
    ),
    card("3. Classes", null, classWarnings, tags.elements, noClassesYet, classStep),
    card("4. Run", ABOUT_RUN, leftOut, methodForm(ways, field("Dataset name", name), encoderPlace)),
  );
  addEventListener("keygiven", check, { signal: screenSignal() });
  if (query.has("example")) await useExample();
  else drawFiles();
  return [h("h1", "New job"), card("1. Add your files", ABOUT_FILES, elements), laterSteps];
}

function reworded(error) {
  if (error instanceof ApiError) error.message = inPageWords(error.message);
  throw error;
}

/** The first is the service's default, which the spec calls `auto`. */
function encoderMenu(encoders) {
  const named = (encoder) => (encoder === "none" ? "Word counts alone" : encoder.split("/").at(-1));
  const choices = encoders.map((encoder, place) => [place ? encoder : "auto", named(encoder)]);
  return select(choices, "auto", { "aria-label": "Text encoder" });
}
