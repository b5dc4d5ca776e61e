// The address that a program calls for predictions, as a command that runs as it is.

import { get } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { storedKey } from "../../shared/key.js";
import { linkEnd } from "../../shared/related/ends.js";
import { awaited, card } from "../../shared/widgets.js";

const MOST_COLUMNS = 8;
const MOST_LETTERS = 80;
const NEW_ID = "a-new-row";

/** Inside single quotes, a POSIX shell gives no character a meaning but the quote itself. */
const quoted = (value) => `'${value.replaceAll("'", "'\\''")}'`;

export function predictionCard({ path, project }, dataset) {
  const url = new URL(`v1/${path}/predict`, location.origin + location.pathname).href;
  const command = async () => {
    const { items } = await get(`${path}/labels`, { limit: 1, attributes: true });
    const request = dataset.tables.length ? tableRequest(items[0], dataset) : nodeRequest(items[0]);
    const lines = [
      `curl ${quoted(url)}`,
      storedKey() && '-H "Authorization: Bearer $GRAPHLABEL_API_KEY"',
      "-H 'Content-Type: application/json'",
      `-d ${quoted(JSON.stringify(request))}`,
    ];
    const block = h("pre.command", lines.filter(Boolean).join(" \\\n  "));
    const noColumns =
      "This data has no columns, so the example asks for a known row again. " +
      "Send new rows as “nodes”, with their “features” or “edges”.";
    const related = "Its keys lead to the known rows. New rows of other tables can go beside it.";
    const note = (request.rescore && noColumns) || (request.tables && related);
    return [block, note && h("small", note), copyButton(block)];
  };
  const when = project.current_job_id ? "" : " It answers once a round has succeeded.";
  const about = `This address stays the same from round to round, and stores nothing.${when}`;
  return card("Predictions for new rows", about, awaited(command));
}

/** A new row with the first row's columns. Without columns, it asks for the first row again. */
function nodeRequest({ node_id, attributes }) {
  const columns = someColumns(attributes);
  if (!columns.length) return { rescore: [node_id] };
  return { nodes: [{ id: NEW_ID, attributes: Object.fromEntries(columns) }] };
}

/** A new row of the target table, which leads to the same related rows as the first. */
function tableRequest({ attributes }, { tables, links }) {
  const target = tables.find((table) => table.target);
  const keys = links
    .map((link) => linkEnd(link.from, tables))
    .filter(({ table }) => table === target.name)
    .flatMap(({ columns }) => columns.split(","));
  const row = [
    ...someColumns(attributes),
    ...keys.map((name) => [name, attributes[name] ?? null]),
    ...target.key_columns.map((name) => [name, NEW_ID]),
  ];
  return { tables: { [target.name]: [Object.fromEntries(row)] } };
}

const someColumns = (attributes) =>
  Object.entries(attributes)
    .filter(([, value]) => value !== null)
    .slice(0, MOST_COLUMNS)
    .map(([name, value]) => [name, [...value].slice(0, MOST_LETTERS).join("")]);

function copyButton(block) {
  const said = h("small", { role: "status" });
  async function onclick() {
    getSelection().selectAllChildren(block);
    // Browsers have no clipboard for a page on plain HTTP.
    const copied = await navigator.clipboard?.writeText(block.textContent).then(
      () => true,
      () => false,
    );
    said.textContent = copied ? "Copied." : "It is selected. Press Ctrl+C.";
  }
  return h("div.row", h("button", { onclick }, "Copy the command"), said);
}
