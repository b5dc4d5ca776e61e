// Shows the screen that the address names.

import { datasetScreen } from "./screens/dataset.js";
import { jobScreen } from "./screens/job/index.js";
import { jobsScreen } from "./screens/jobs.js";
import { projectScreen } from "./screens/project/index.js";
import { projectsScreen } from "./screens/project/list.js";
import { reviewScreen } from "./screens/review/index.js";
import { startScreen } from "./screens/start/index.js";
import { beginScreen } from "./shared/lifetime.js";
import { awaited, empty } from "./shared/widgets.js";

const ROUTES = [
  [/^\/?$/, jobsScreen],
  [/^\/new$/, startScreen],
  [/^\/datasets\/([\w-]+)$/, datasetScreen],
  [/^\/jobs\/([\w-]+)(?:\/(\w+))?$/, jobScreen],
  [/^\/projects$/, projectsScreen],
  [/^\/projects\/([\w.-]+)(?:\/(labels|manage))?$/, projectScreen],
  [/^\/projects\/([\w.-]+)\/(review|conflicts|suspects|audit)$/, reviewScreen],
];

const main = document.querySelector("main");

async function show() {
  const signal = beginScreen();
  const [path, query] = location.hash.slice(1).split("?");
  const [pattern, screen] = ROUTES.find(([each]) => each.test(path)) ?? [];
  const open = () => screen(new URLSearchParams(query), ...pattern.exec(path).slice(1));
  const next = screen ? awaited(open) : empty("There is no such page.");
  // The old screen stays for a moment, so that a quick change does not flash.
  main.inert = true;
  await Promise.race([next.settled, new Promise((resolve) => setTimeout(resolve, 200))]);
  if (signal.aborted) return;
  main.replaceChildren(next);
  main.inert = false;
}

addEventListener("hashchange", async () => {
  await show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
show();
