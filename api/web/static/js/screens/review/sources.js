// Where each view's rows come from, and which requests its steps make.
//
// A source has a `name`, and `next(isDone)`, which gives the rows to come. `label(ids, label)` and
// `skip(row)` give a request for the outbox, and `undo(step)` a list of them. Labels go to its
// `labelsPath`.
//
// A row has its `node_id` and `attributes`. It may have the model's `answer` and `confidence`, its
// `likeliest` classes, the `job_id` that can give reasons, and a `proposal`, which Enter confirms.

import { computedRows, get, post } from "../../shared/api.js";
import { screenSignal } from "../../shared/lifetime.js";
import { DIGITS } from "./desk/chooser.js";
import { unsaved } from "./saving/outbox.js";
import { itemsOf, rowsOf } from "./task.js";

const IN_HAND = 16;
const LONGEST_LIST = 1000;
const LIKELIEST = 5;
const LEASE_SECONDS = 600;

export function queueSource(task) {
  const { path, reviewer } = task;
  const signal = screenSignal();
  return {
    ...projectLabels(task),
    name: "queue",
    async next() {
      // The service gives the reviewer's own leases first, and holds those of unsaved labels still.
      const count = Math.min(IN_HAND + unsaved(task.project.name).length, LONGEST_LIST);
      const body = { reviewer, count, lease_seconds: LEASE_SECONDS };
      const { items, job_id } = await post(`${path}/queue`, body, { signal });
      const isWanted = job_id && (task.separator || task.project.classes.length > DIGITS.length);
      const found = await rowsOf(path, isWanted ? idsOf(items) : [], { probabilities: true });
      return items.map(({ node_id, attributes, label, confidence }) => ({
        ...{ node_id, attributes, job_id, confidence, answer: label, proposal: label },
        likeliest: likeliest(found.get(node_id)),
      }));
    },
    skip: ({ node_id }) => ({
      path: `${path}/queue/release`,
      body: { node_ids: [node_id], skip: true },
    }),
    leave(rows) {
      if (!rows.length) return;
      // If this fails, the leases run out by themselves.
      post(`${path}/queue/release`, { reviewer, node_ids: idsOf(rows) }).catch(() => {});
    },
  };
}

export function conflictSource(task) {
  return {
    ...projectLabels(task, { resolves: true }),
    name: "conflicts",
    async next(isDone) {
      const { items } = await get(`${task.path}/conflicts`, { limit: LONGEST_LIST });
      const open = items.filter(({ node_id }) => !isDone(node_id)).slice(0, IN_HAND);
      const rows = await knownRows(task, idsOf(open));
      return rows.map((row) => ({ ...row, proposal: null }));
    },
  };
}

export function suspectSource(task) {
  const checked = new Set();
  let round;

  async function suspectsOf(id) {
    const [job, all] = await Promise.all([
      get(`jobs/${id}`),
      computedRows(`jobs/${id}/suspects`, { limit: LONGEST_LIST }),
    ]);
    // A score of 0 means that the label could not be checked.
    const doubted = all.filter((row) => row.score > 0 && row.suggested_label !== row.label);
    return { job, doubted: new Map(doubted.map((row) => [row.node_id, row])) };
  }

  // A label needs no look if it was changed or confirmed since the round, or was given twice.
  function wasChecked({ node_id, given_label, history }) {
    const began = new Date(round.job.created_at);
    return (
      given_label !== task.presentName(round.doubted.get(node_id).label) ||
      history.some(({ created_at }) => new Date(created_at) > began) ||
      history.filter(({ label }) => label === given_label).length > 1
    );
  }

  return {
    ...projectLabels(task),
    name: "suspects",
    async next(isDone) {
      const jobId = task.project.current_job_id;
      if (!jobId) return [];
      if (round?.job.id !== jobId) round = await suspectsOf(jobId);
      for (;;) {
        const open = [...round.doubted.keys()].filter((id) => !isDone(id) && !checked.has(id));
        const rows = await knownRows(task, open.slice(0, IN_HAND));
        for (const row of rows.filter(wasChecked)) checked.add(row.node_id);
        const left = rows.filter(({ node_id }) => !checked.has(node_id));
        if (left.length || !rows.length) {
          return left.map((row) => ({ ...row, doubt: round.doubted.get(row.node_id) }));
        }
      }
    },
  };
}

/** Its rows hold nothing of the model's. */
export function auditSource(task, audit) {
  const path = `audits/${audit.id}`;
  // Reviewers begin at different places, so that they seldom answer the same row.
  const start = [...task.reviewer].reduce((sum, one) => (sum * 31 + one.codePointAt(0)) % 9973, 0);
  return {
    name: path,
    labelsPath: `${path}/answers`,
    async next(isDone) {
      let cursor;
      do {
        const page = await get(`${path}/sample`, { limit: LONGEST_LIST, cursor });
        const first = start % page.items.length;
        const open = [...page.items.slice(first), ...page.items.slice(0, first)]
          .filter(({ node_id, label }) => label === null && !isDone(node_id))
          .map(({ node_id, attributes }) => ({ node_id, attributes, isBlind: true }));
        if (open.length) return open.slice(0, IN_HAND);
        cursor = page.next_cursor;
      } while (cursor);
      return [];
    },
    label: (ids, label) => ({
      path: `${path}/answers`,
      body: { labels: labeled(ids, task.asSent(label)) },
    }),
    // An audit's answer can be replaced, but not withdrawn.
    undo: () => [],
  };
}

/** Rows that may have labels already, with the `history` of those that still count. */
export async function knownRows(task, ids) {
  if (!ids.length) return [];
  const job_id = task.project.current_job_id;
  const [found, log] = await Promise.all([
    rowsOf(task.path, ids, { attributes: true, probabilities: Boolean(job_id) }),
    itemsOf(`${task.path}/history`, ids),
  ]);
  return ids
    .filter((id) => found.has(id))
    .map((node_id) => {
      const row = found.get(node_id);
      const { attributes, given_label, given_split, confidence } = row;
      const answer = row.source === "given" ? null : row.label;
      const pseudoLabel = row.source === "given" && given_label === null ? row.label : null;
      const sent = log.filter((entry) => entry.node_id === node_id);
      return {
        ...{
          node_id,
          attributes,
          job_id,
          given_label,
          given_split,
          answer,
          confidence,
          pseudoLabel,
        },
        history: stillCounting(sent).map((one) => ({ ...one, label: task.presentName(one.label) })),
        likeliest: likeliest(row),
        proposal: given_label ?? pseudoLabel ?? answer,
      };
    });
}

function projectLabels(task, fields = {}) {
  const request = (labels, more) => ({ path: `${task.path}/labels`, body: { labels, ...more } });
  return {
    labelsPath: `${task.path}/labels`,
    label: (ids, label) => request(labeled(ids, task.asSent(label)), label !== null && fields),
    undo({ row, others }) {
      // Withdrawing takes back all that the reviewer has said, so their earlier label is sent again.
      const own = row.history?.findLast(({ reviewer }) => reviewer === task.reviewer);
      const withdrawal = request(labeled([row.node_id, ...others], null));
      if (!own) return [withdrawal];
      const { label, split, resolves } = own;
      return [
        withdrawal,
        request([{ id: row.node_id, label: task.asSent(label), split, resolves }]),
      ];
    },
  };
}

/** A node's history, without what was withdrawn or what a later label settled. */
function stillCounting(history) {
  let kept = [];
  for (const entry of history) {
    if (entry.label === null) kept = kept.filter(({ reviewer }) => reviewer !== entry.reviewer);
    else kept.push(entry);
  }
  const settled = kept.findLastIndex((entry) => entry.resolves);
  return kept.slice(Math.max(0, settled));
}

const idsOf = (rows) => rows.map((row) => row.node_id);

const labeled = (ids, label) => ids.map((id) => ({ id, label }));

const likeliest = (row) =>
  Object.entries(row?.probabilities ?? {})
    .filter(([, probability]) => probability !== null)
    .sort(([, a], [, b]) => b - a)
    .slice(0, LIKELIEST);
