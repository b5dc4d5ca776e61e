// What a screen shows is kept in its address, so that Back, a reload and a shared link restore it.

/** `#/path?query`, without the values that are empty. */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return `#/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** Rewrites the address's query. The screen is not drawn again, and Back still leaves it. */
export function keepInAddress(query) {
  const [path] = location.hash.slice(2).split("?");
  history.replaceState(history.state, "", address(path, query));
}

/** The share from 0 to 1 that `query` has under `name`, or else null. */
export function shareIn(query, name) {
  const share = parseFloat(query.get(name));
  return share >= 0 && share <= 1 ? share : null;
}
