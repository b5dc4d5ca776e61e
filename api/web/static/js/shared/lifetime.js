// Requests, timers and listeners belong to a screen, and end when the user leaves it.

let screen = new AbortController();

export function beginScreen() {
  screen.abort();
  screen = new AbortController();
  return screen.signal;
}

export const screenSignal = () => screen.signal;

export const wasAborted = (error) => error.name === "AbortError";

export function pause(seconds, signal) {
  return new Promise((resolve, reject) => {
    setTimeout(() => (signal.aborted ? reject(signal.reason) : resolve()), seconds * 1000);
  });
}

/** Wraps `work(signal, ...)` so that each call aborts the one before it. */
export function latestOnly(work) {
  const whole = screenSignal();
  let call;
  return (...parameters) => {
    call?.abort();
    call = new AbortController();
    return work(AbortSignal.any([whole, call.signal]), ...parameters);
  };
}
