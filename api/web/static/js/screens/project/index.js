// A project's screens, other than those for reviewing.

import { labelsTab } from "../labels/index.js";
import { projectFrame } from "./frame.js";
import { homeTab } from "./home.js";
import { manageTab } from "./manage.js";
import { canReturnTo, everyRound } from "./rounds.js";

const TABS = { "": homeTab, labels: projectLabelsTab, manage: manageTab };

export const projectScreen = (query, name, tab = "") =>
  projectFrame(name, tab, (source) => TABS[tab](source, query));

async function projectLabelsTab(source, query) {
  const rounds = (await everyRound(source.path)).filter(canReturnTo).reverse();
  return labelsTab({ ...source, rounds, hasModel: source.project.current_job_id !== null }, query);
}
