// Sends the chosen or dropped files to the API, a batch at a time, and then opens their preview.
import { api, ApiError } from "../app.js";

const BATCH_FILES = 100;
const BATCH_BYTES = 64 * 2 ** 20;

const form = document.getElementById("upload");
const [choosing, sending] = ["choosing", "sending"].map((id) => document.getElementById(id));
const failure = form.querySelector("[role=alert]");
const bar = form.querySelector("progress");
let request;

const totalSize = (entries) => entries.reduce((sum, { file }) => sum + file.size, 0);

function* batches(entries) {
  let batch = [];
  for (const entry of entries) {
    if (batch.length === BATCH_FILES || (batch.length && totalSize([...batch, entry]) > BATCH_BYTES)) {
      yield batch;
      batch = [];
    }
    batch.push(entry);
  }
  yield batch;
}

/** `fetch` cannot report an upload's progress. */
function post(url, body, progressed) {
  return new Promise((resolve, reject) => {
    request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = ({ loaded, total }) => progressed(loaded / total);
    request.onabort = () => reject(new Error(""));
    request.onerror = () => reject(new ApiError(0));
    request.onload = () => {
      const refusal = request.response ?? { message: `The server refused the upload (${request.status}).` };
      request.status < 300 ? resolve(request.response) : reject(new ApiError(request.status, refusal));
    };
    request.open("POST", url);
    request.send(body);
  });
}

function show(busy, message = "") {
  [choosing.hidden, sending.hidden] = [busy, !busy];
  Object.assign(failure, { textContent: message, hidden: !message });
}

async function send(entries) {
  const tooLarge = entries.find(({ file }) => file.size > Number(form.dataset.limit));
  if (tooLarge) return show(false, `${tooLarge.path} is too large to upload. Load it by the command below.`);
  if (!entries.length) return show(false, "There are no files in that.");
  show(true);
  sending.querySelector("h2").textContent = `Uploading ${entries.length > 1 ? `${entries.length.toLocaleString()} files` : entries[0].path}…`;
  Object.assign(bar, { max: totalSize(entries) || 1, value: 0 });
  let upload;
  try {
    for (const batch of batches(entries)) {
      const body = new FormData(form);
      body.append("expected_files", entries.length);
      for (const { file, path } of batch) {
        body.append("files", file);
        body.append("paths", path);
      }
      const sent = bar.value;
      const url = upload ? `${form.action}${upload.id}/files/` : form.action;
      upload = await post(url, body, (share) => (bar.value = sent + share * totalSize(batch)));
    }
    sending.querySelector("h2").textContent = "Looking at what it holds…";
    bar.removeAttribute("value");
    location.assign(upload.page);
  } catch (error) {
    show(false, error.message);
    if (upload) await api(`${form.action}${upload.id}/`, undefined, { method: "DELETE" }).catch(() => {});
  }
}

async function filesIn(entry) {
  if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (let page; (page = await new Promise((...settle) => reader.readEntries(...settle))).length; ) found.push(...page);
  return (await Promise.all(found.map(filesIn))).flat();
}

function sendChosen(input) {
  const entries = [...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
  input.value = "";
  send(entries);
}

form.addEventListener("change", ({ target }) => sendChosen(target));
sending.querySelector("button").addEventListener("click", () => request.abort());
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  form.classList.remove("over");
  const dropped = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (sending.hidden) send((await Promise.all(dropped.map(filesIn))).flat());
});
addEventListener("pageshow", ({ persisted }) => persisted && show(false));
// A file may have been chosen before this script arrived.
for (const input of form.querySelectorAll("[type=file]")) if (input.files.length) sendChosen(input);
