// The project that a job is a round of.

import { create, get } from "./api.js";

const LONGEST_STEM = 90;

export async function existingProject(job) {
  return (await get("projects", { job_id: job.id, limit: 1 })).items[0];
}

/** If the job has none, it becomes the first round of a new one, named after its dataset. */
export async function projectOfJob(job) {
  const existing = await existingProject(job);
  if (existing) return existing;
  const { items } = await get("projects", { limit: 1000 });
  return create("projects", { name: freeName(job.dataset_name, items), job_id: job.id });
}

/** A dataset's name as an address that none of `projects` has. */
export function freeName(datasetName, projects) {
  const plain = (datasetName ?? "").normalize("NFKD").replace(/\p{M}/gu, "");
  const words = plain.toLowerCase().match(/[a-z0-9]+/g) ?? ["project"];
  const stem = words.join("-").slice(0, LONGEST_STEM);
  const taken = new Set(projects.map((project) => project.name));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}
