// Every project.

import { address } from "../../shared/address.js";
import { get } from "../../shared/api.js";
import { h, setTitle } from "../../shared/dom.js";
import { count } from "../../shared/format.js";
import { text } from "../../shared/widgets.js";
import { summary } from "./frame.js";

const PROJECTS_IN_A_PAGE = 25;

export async function projectsScreen(query) {
  setTitle("Projects");
  const asked = { limit: PROJECTS_IN_A_PAGE, cursor: query.get("cursor") };
  const { items, next_cursor: cursor } = await get("projects", asked);
  if (!items.length) return welcome();
  return [
    h("h1", "Projects"),
    h("ul.card.jobs", items.map(projectRow)),
    cursor && h("p", h("a", { href: address("projects", { cursor }) }, "Older projects")),
  ];
}

function projectRow(project) {
  const { name, current_round, pending_job_id, conflicts } = project;
  const state = [
    current_round ? `Round ${current_round}` : "No round yet",
    pending_job_id && "training",
    conflicts && count(conflicts, "conflict"),
  ];
  const review = { href: `#/projects/${name}/review`, "aria-label": `Review ${name}` };
  return h(
    "li",
    h("div", h("a.name", { href: `#/projects/${name}` }, text(name)), h("small", summary(project))),
    h("div", state.filter(Boolean).join(" · ")),
    h("div.row", h("a", review, "Review")),
  );
}

function welcome() {
  return h(
    "section.card.stack.welcome",
    h("h1", "No projects yet"),
    h(
      "p.muted",
      "A project keeps every label that your team gives, trains again as they come, and tells " +
        "you when you may stop. Add your files and press “Label rows first”, or choose " +
        "“Make it a project” on a job’s page.",
    ),
    h(
      "div.row",
      h("a.button.primary", { href: "#/new" }, "Add your files"),
      h("a.button", { href: "#/" }, "See the jobs"),
    ),
  );
}
