// A place to drop or choose files.

import { h } from "../../shared/dom.js";
import { screenSignal } from "../../shared/lifetime.js";

/** Calls `onFiles` with a list. `more` stands beside the button. A screen has one zone at most. */
export function dropZone(onFiles, ...more) {
  const onchange = () => {
    onFiles([...picker.files]);
    picker.value = "";
  };
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange });
  const zone = h(
    "div.drop.stack.tight",
    h("strong", "Drop files here"),
    h("small", "CSV, Excel, SQLite, Parquet, JSON, NumPy, MATLAB, GraphML, GEXF, GML and more"),
    h(
      "div.row",
      h("button", { type: "button", onclick: () => picker.click() }, "Choose files"),
      more,
    ),
    picker,
  );
  // The whole window takes a drop: beside the zone, the browser would leave the page for the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    const listener = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") onFiles([...event.dataTransfer.files]);
    };
    addEventListener(type, listener, { signal: screenSignal() });
  }
  return zone;
}
