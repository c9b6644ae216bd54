// What every page shares: calls to the API, keys, messages, and behaviour declared by data attributes.

const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

/** A refusal by the API, in its one error shape. Status 0 means that the server was not reached. */
export class ApiError extends Error {
  constructor(status, { code = "unreachable", message = "The server cannot be reached.", details = {} } = {}) {
    super(message);
    Object.assign(this, { status, code, details });
  }
}

/** GET `url`, or POST `body` to it as JSON. `poll` marks a request that must not keep an idle session alive. */
export async function api(url, body, { method = body === undefined ? "GET" : "POST", poll = false, ...options } = {}) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), ...(poll && { "X-Poll": "1" }) };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), ...options }).catch(() => null);
  const data = await response?.json().catch(() => undefined);
  if (!response?.ok) throw new ApiError(response?.status ?? 0, data);
  return data;
}

let toastTimer;
export function toast(message, tone = "error") {
  const box = document.getElementById("toast");
  Object.assign(box, { textContent: message, className: `toast notice ${tone}`, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 7000);
}

/** Bind keys, such as {y: sayYes, ArrowDown: next}. They rest while someone types or a dialog is open. */
export function bindKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest("textarea, select, input:not([type=checkbox], [type=radio])");
    const pressing = ["Enter", " "].includes(event.key) && event.target.closest("a, button, summary");
    if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) action(event);
  });
}

// On a phone, the current tab may be past the edge.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  const [bar, box] = [tab.parentElement.getBoundingClientRect(), tab.getBoundingClientRect()];
  tab.parentElement.scrollLeft = box.left - bar.left - (bar.width - box.width) / 2;
}

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => document.dispatchEvent(new Event("themechange"));
systemDark.addEventListener("change", announceTheme);

const CLICKS = {
  "data-opens": (id) => document.getElementById(id).showModal(),
  "data-closes": (_, button) => button.closest("dialog").close(),
  "data-copies": async (id) => {
    const field = document.getElementById(id);
    field.select();
    await navigator.clipboard?.writeText(field.value);
    toast(navigator.clipboard ? "Copied." : "Press Ctrl+C to copy.", "success");
  },
  "data-switches-theme": () => {
    const { dataset } = document.documentElement;
    const dark = dataset.theme ? dataset.theme === "dark" : systemDark.matches;
    localStorage.theme = dataset.theme = dark ? "light" : "dark";
    announceTheme();
  },
};

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) menu.open = false;
  for (const [attribute, act] of Object.entries(CLICKS)) {
    const element = target.closest(`[${attribute}]`);
    if (element) act(element.getAttribute(attribute), element);
  }
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
});
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  if (detail.elt.getAttribute("hx-trigger")?.includes("every")) detail.headers["X-Poll"] = "1";
});
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(explained ? xhr.responseText : `The server refused that (${xhr.status}). Reload the page and try again.`);
});
document.addEventListener("htmx:sendError", () => toast("The server cannot be reached."));
