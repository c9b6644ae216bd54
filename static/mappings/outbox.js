// Saves steps in order while the curator moves on. A step that cannot be sent waits, and goes again under the same key.
import { api } from "../app.js";
import { byId, counted } from "./dom.js";

const RETRY_MS = 1500;
const WAITING = {
  0: "The server cannot be reached. Trying again…",
  401: "You are signed out. Sign in again in another tab.",
  429: "Trying again…",
  502: "The server cannot be reached. Trying again…",
  503: "The server is busy. Trying again…",
  504: "The server cannot be reached. Trying again…",
  507: "The server's disk is full. Trying again…",
};

let tail = Promise.resolve();
let pending = 0;

function report(text, tone) {
  Object.assign(byId("saved"), { textContent: text, className: `badge ${tone}` });
}

/** `crypto.randomUUID` needs HTTPS, which a closed network may lack. */
export const newKey = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

async function deliver(url, body) {
  for (;;) {
    try {
      return await api(url, body);
    } catch (error) {
      if (!(error.status in WAITING)) throw error;
      report(`${counted(pending, "change")} not saved. ${WAITING[error.status]}`, "warning");
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

/** Run `work(post)` once everything before it is saved. `post(url, body)` retries until the server answers. */
export function enqueue(work) {
  pending += 1;
  if (pending === 1) report("Saving…", "");
  const done = tail.then(() => work(deliver));
  tail = done.then(
    () => --pending || report("Saved", "success"),
    () => --pending || report("Not saved", "error"),
  );
  return done;
}

export const isIdle = () => pending === 0;

addEventListener("beforeunload", (event) => pending && event.preventDefault());
