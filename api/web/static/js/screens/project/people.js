// Who labelled what.

import { address } from "../../shared/address.js";
import { download, get } from "../../shared/api.js";
import { fill, h } from "../../shared/dom.js";
import { moment, number } from "../../shared/format.js";
import { action, awaited, card, empty, field, select, table, text } from "../../shared/widgets.js";

const MOST_REVIEWERS = 1000;
const LATEST_LABELS = 5;

export function peopleCard(source) {
  return card(
    "Who labelled what",
    null,
    awaited(() => people(source)),
  );
}

async function people(source) {
  const { path } = source;
  const { items } = await get(`${path}/reviewers`, { limit: MOST_REVIEWERS });
  if (!items.length) return empty("Nobody has labelled a row in this project yet.");
  const [latest, problem] = [h("div"), h("div")];
  const names = items.map(({ reviewer }) => [reviewer, reviewer]);
  const reviewer = select([["", "Anyone"], ...names], "", { onchange: showLatest });
  const onclick = action(problem, () =>
    download(`${path}/history`, { format: "xlsx", reviewer: reviewer.value }),
  );

  function showLatest() {
    return fill(
      latest,
      awaited(() => latestLabels(source, reviewer.value)),
    );
  }

  const row = (each) => [text(each.reviewer), number(each.labels), moment(each.last_sent_at)];
  return [
    h("div.classes", table(["Reviewer", "Rows", "Last label"], items.map(row), LATEST_LABELS)),
    h(
      "div.row.apart.fields",
      field("Latest labels by", reviewer),
      h("button", { onclick }, "Download the history"),
    ),
    problem,
    showLatest(),
  ];
}

async function latestLabels({ path, chip }, reviewer) {
  const asked = { reviewer, sort: "-created_at", limit: LATEST_LABELS };
  const { items } = await get(`${path}/history`, asked);
  const row = ({ node_id, label, reviewer: giver }) => [
    h("a", { href: address(`${path}/review`, { node: node_id }) }, text(node_id)),
    label === null ? h("span.muted", "Withdrawn") : chip(label),
    text(giver),
  ];
  return h("div.classes.latest", table(["Row", "Label", "By"], items.map(row)));
}
