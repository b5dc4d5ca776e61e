// The ends of a link, which the API writes as `table.column` or `table.first,second`.

/** The names of tables and of columns may both hold dots, so the longest table that fits wins. */
export function linkEnd(written, tables) {
  const [table = null] = tables
    .map(({ name }) => name)
    .filter((name) => written.startsWith(`${name}.`))
    .sort((a, b) => b.length - a.length);
  return { table, columns: table === null ? written : written.slice(table.length + 1) };
}
