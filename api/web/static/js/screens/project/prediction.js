// The address that a program calls for predictions, as a command that runs as it is.

import { get } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { storedKey } from "../../shared/key.js";
import { awaited, card } from "../../shared/widgets.js";

const MOST_COLUMNS = 8;
const MOST_LETTERS = 80;

/** Inside single quotes, a POSIX shell gives no character a meaning but the quote itself. */
const quoted = (value) => `'${value.replaceAll("'", "'\\''")}'`;

export function predictionCard({ path, project }) {
  const url = new URL(`v1/${path}/predict`, location.origin + location.pathname).href;
  const command = async () => {
    const { items } = await get(`${path}/labels`, { limit: 1, attributes: true });
    const request = exampleRequest(items[0]);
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
    return [block, request.rescore && h("small", noColumns), copyButton(block)];
  };
  const when = project.current_job_id ? "" : " It answers once a round has succeeded.";
  const about = `This address stays the same from round to round, and stores nothing.${when}`;
  return card("Predictions for new rows", about, awaited(command));
}

/** A new row with the first row's columns. Without columns, it asks for the first row again. */
function exampleRequest({ node_id, attributes }) {
  const columns = Object.entries(attributes)
    .filter(([, value]) => value !== null)
    .slice(0, MOST_COLUMNS)
    .map(([name, value]) => [name, [...value].slice(0, MOST_LETTERS).join("")]);
  if (!columns.length) return { rescore: [node_id] };
  return { nodes: [{ id: "a-new-row", attributes: Object.fromEntries(columns) }] };
}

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
