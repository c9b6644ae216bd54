// The workbench's dealings with the server: items fetched ahead, steps saved behind, and what can be undone.
import { api } from "../app.js";
import { byId, setup } from "./dom.js";
import { enqueue, newKey } from "./outbox.js";

export const mapUrl = byId("bench").dataset.map;

const details = new Map();
const saving = new Map();
// From a version that this page has changed to the one that it made, so that quick edits do not refuse each other.
const successors = new Map();
const undoable = setup.undoable.toReversed();

/** An item, as it is once this page's changes to it are saved. */
export function detail(id, options) {
  if (!details.has(id)) {
    const fetched = Promise.allSettled([saving.get(id)]).then(() => api(`${mapUrl}items/${id}/`, undefined, options));
    details.set(id, fetched);
    fetched.catch(() => details.delete(id));
  }
  return details.get(id);
}

export const forget = (id) => details.delete(id);
export const forgetAll = () => details.clear();

function latest(id, version) {
  const next = successors.get(`${id} ${version}`);
  return next ? latest(id, next) : version;
}

function remember(result, item) {
  if (result.step) undoable.push({ ...result.step, item });
  return result;
}

/** Save one step. `editOf` gives the edit of each of `items`. */
export function save(items, editOf) {
  const edits = items.map((item) => ({ item: item.code, version: item.version, offer: item.offer, ...editOf(item) }));
  const saved = enqueue(async (post) => {
    edits.forEach((edit, at) => (edit.version = latest(items[at].id, edit.version)));
    const result = await post(`${mapUrl}steps/`, { key: newKey(), edits });
    for (const { id, code, version } of result.items) {
      const edit = edits.find(({ item }) => item === code);
      if (edit && edit.version !== version) successors.set(`${id} ${edit.version}`, version);
    }
    return remember(result, items[0].id);
  });
  for (const { id } of [...items, ...items[0].siblings]) {
    forget(id);
    saving.set(id, saved);
  }
  return saved;
}

export const saveInBulk = (request) => enqueue(async (post) => remember(await post(`${mapUrl}steps/bulk/`, { ...request, key: newKey() })));

/** Take back the last step, if there is one and `allows(step)`. Resolves with that step and the result. */
export const undo = (allows) =>
  enqueue(async (post) => {
    const step = undoable.at(-1);
    if (!step || !allows(step)) return { step };
    undoable.pop();
    return { step, result: await post(`${mapUrl}steps/${step.id}/undo/`, {}) };
  });
