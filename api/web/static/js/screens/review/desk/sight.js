// Keeps a press from labelling a row that the reviewer cannot have seen.

// Nobody reads a row and answers in less. A press that comes sooner was meant for the row before.
const GLANCE_MILLISECONDS = 250;

/**
 * `allows(event)` refuses a held key, the second click of a double click, and all that was pressed
 * before `controls` had been on the screen for a glance. `restart()` begins that wait again.
 */
export function sightGuard(controls, isCurrent) {
  let readableAt;
  let timer;

  function whenPainted() {
    if (!isCurrent()) return;
    // The router may show a screen some time after it was drawn.
    if (!controls.isConnected) return requestAnimationFrame(whenPainted);
    readableAt = performance.now() + GLANCE_MILLISECONDS;
    clearTimeout(timer);
    timer = setTimeout(() => controls.removeAttribute("aria-disabled"), GLANCE_MILLISECONDS);
  }

  function restart() {
    readableAt = Infinity;
    clearTimeout(timer);
    controls.setAttribute("aria-disabled", "true");
    requestAnimationFrame(whenPainted);
  }

  // An event's time is that of the press, however long a busy page took to hear of it.
  const allows = ({ repeat, detail, timeStamp }) =>
    isCurrent() && !repeat && detail <= 1 && timeStamp >= readableAt;

  restart();
  return { restart, allows };
}
