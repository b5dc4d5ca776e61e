// Starting a project or its next round, and finding the project that a job is a round of.

import { create, get, remove } from "./api.js";

const LONGEST_STEM = 90;

export async function existingProject(job) {
  return (await get("projects", { job_id: job.id, limit: 1 })).items[0];
}

/** If the job has none, it becomes the first round of a new one, named after its dataset. */
export async function projectOfJob(job) {
  return (await existingProject(job)) ?? newProject(job.dataset_name, { job_id: job.id });
}

/** Stores the form `upload` as a dataset, and starts a project on it that has no round yet. */
export async function projectOfUpload(upload, spec) {
  const { id, name } = await create("datasets", upload);
  try {
    return await newProject(name, { dataset_id: id, spec });
  } catch (error) {
    // Nothing on the page would lead to that dataset. After a lost answer, a project may have it.
    if (!error.mayPass) await remove(`datasets/${id}`).catch(() => {});
    throw error;
  }
}

/** Resolves to the round's job. */
export function startRound(path) {
  return create(`${path}/rounds`, {}).catch((error) => {
    // The service's own advice names a field of the spec.
    if (error.code === "too_few_classes") {
      error.message = "A round needs labels of two classes or more. Label a few rows of each.";
    }
    throw error;
  });
}

async function newProject(datasetName, fields) {
  const { items } = await get("projects", { limit: 1000 });
  return create("projects", { name: freeName(datasetName, items), ...fields });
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
