// Where each table stands in the drawing: the target at the left, and the others by their distance.

import { linkEnd } from "./ends.js";

/**
 * Gives `boxes`, each with a `column` and a `row`, and `lines`, each with its `link` and the boxes
 * `from` and `to`. A key with no table behind it gets a box of its own, which has no `table`.
 */
export function arrange(tables, links) {
  const boxes = tables.map((table) => ({ table, name: table.name }));
  const boxOf = (end) => boxes.find(({ table }) => table?.name === linkEnd(end, tables).table);
  const lines = links.flatMap((link) => {
    const from = boxOf(link.from);
    const to = link.to === null ? { name: linkEnd(link.from, tables).columns } : boxOf(link.to);
    if (!from || !to) return [];
    if (!to.table) boxes.push(to);
    return [{ link, from, to }];
  });
  const neighbors = (box) =>
    lines.flatMap(({ from, to }) => (from === box ? [to] : to === box ? [from] : []));
  const importance = (box) => (box.table?.target ? Infinity : neighbors(box).length);
  let nextRow = 0;

  // Each box stands beside the middle of its children, so the lines of the tree never cross.
  function stack(box) {
    const rows = box.children.map(stack);
    box.row = rows.length ? (rows[0] + rows.at(-1)) / 2 : nextRow++;
    return box.row;
  }

  for (const root of boxes.toSorted((a, b) => importance(b) - importance(a) || 0)) {
    if (root.column !== undefined) continue;
    root.column = 0;
    const reached = [root];
    for (const box of reached) {
      box.children = [...new Set(neighbors(box))].filter((other) => other.column === undefined);
      for (const child of box.children) child.column = box.column + 1;
      reached.push(...box.children);
    }
    stack(root);
  }
  return { boxes, lines };
}
