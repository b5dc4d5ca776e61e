// What a project's audits have proven. Those that failed are listed too, as each try counts.

import { address } from "../../shared/address.js";
import { download, get } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { auditClaim } from "../../shared/evidence.js";
import { moment, number, percent } from "../../shared/format.js";
import { action, awaited, card } from "../../shared/widgets.js";

const MOST_AUDITS = 5;

export function auditsCard(path, rounds) {
  const list = async () => {
    const { items, next_cursor } = await get(`${path}/audits`, { limit: MOST_AUDITS });
    const more = next_cursor ? "See all audits" : items.length ? "Go to audits" : "Start an audit";
    return [
      items.map((audit) => entry(path, audit, rounds)),
      h("p", h("a", { href: `#/${path}/audit` }, more)),
    ];
  };
  return card(
    "Audits",
    "People check a random sample of the surest labels, which proves their precision with 95% confidence.",
    awaited(list),
  );
}

function entry(path, audit, rounds) {
  const round = rounds.find(({ job_id }) => job_id === audit.job_id);
  const problem = h("div");
  const onclick = action(problem, () =>
    download(`audits/${audit.id}/labels`, { format: "xlsx", attributes: true }),
  );
  const href = address(`${path}/audit`, { id: audit.id });
  const isDone = audit.low !== null;
  return h(
    "div.stack.tight.audit-entry",
    h(
      "p",
      isDone ? finding(audit) : `${number(audit.answered)} of ${number(audit.size)} answered.`,
    ),
    h(
      "div.row.apart",
      h("small", round && `Round ${round.number} · `, moment(audit.created_at)),
      !isDone && h("a", { href }, "Continue"),
      isDone && !round?.job_deleted && h("button", { onclick }, "Download these rows"),
    ),
    problem,
  );
}

function finding(audit) {
  const badge =
    audit.proven === false
      ? h("span.badge.failed", `${percent(audit.target_precision)} not proven`)
      : audit.low > 0 && h("span.badge.succeeded", "Proven");
  return [badge, ` ${auditClaim(audit)}.`];
}
