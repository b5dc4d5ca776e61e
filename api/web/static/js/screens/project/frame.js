// The heading and the tabs that every screen of a project has.

import { get } from "../../shared/api.js";
import { classStyles } from "../../shared/classes.js";
import { realLabels } from "../../shared/datasets.js";
import { h, setTitle } from "../../shared/dom.js";
import { count, number } from "../../shared/format.js";
import { classWords } from "../../shared/tags.js";
import { awaited, tabs, text } from "../../shared/widgets.js";

const TABS = [
  ["", "Home"],
  ["review", "Review"],
  ["conflicts", "Conflicts"],
  ["suspects", "Suspects"],
  ["audit", "Audit"],
  ["labels", "Labels"],
  ["manage", "Manage"],
];

/**
 * Puts `draw({project, path, classes, color, chip, separator, refreshFrame})` under its tabs.
 * `refreshFrame()` reads the heading's counts again, and resolves to the project as it is now.
 */
export async function projectFrame(name, tab, draw) {
  const path = `projects/${name}`;
  const frame = h("div.stack.tight");

  async function refreshFrame() {
    const project = await get(path);
    // Only the words change, so that a link keeps the focus.
    if (!frame.hasChildNodes()) frame.append(heading(project), tabs("Project", links(path, tab)));
    frame.querySelector("p").textContent = summary(project);
    frame.querySelector(`[href$="${path}/conflicts"]`).textContent = project.conflicts
      ? `Conflicts (${number(project.conflicts)})`
      : "Conflicts";
    return project;
  }

  const project = await refreshFrame();
  setTitle(project.name);
  const { classes } = project;
  const styles = classStyles(classes, project.label_separator);
  return [frame, awaited(() => draw({ project, path, classes, ...styles, refreshFrame }))];
}

const heading = (project) => h("header.row.baseline", h("h1", text(project.name)), h("p.muted"));

const links = (path, tab) =>
  TABS.map(([key, name]) => [key ? `#/${path}/${key}` : `#/${path}`, name, key === tab]);

export function summary({ nodes, labeled, classes, label_separator }) {
  const { one, many } = classWords(label_separator);
  const figures = [
    count(nodes, "row"),
    `${number(realLabels(labeled))} labelled by people`,
    count(classes.length, one, many),
  ];
  return figures.join(" · ");
}
