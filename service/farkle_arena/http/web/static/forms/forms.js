// Sends every form to the public API, with the visitor's token. templates/yours/controls.html says how.
import { askForToken, confirmed, toast } from "./dialogs.js";
import { clearErrors, problemInWords, showErrors, unreadable } from "./errors.js";
import {
  addToDraft, bodyOf, forgetDrafts, formNamed, noteTyping, readDraft, startAfresh, valueAt, valuesOf,
} from "./fields.js";
import { refreshParts, startParts } from "./parts.js";
import { authorization, forgetToken, keepToken, keptToken, onTokenChangedElsewhere, tokenIn } from "./token.js";

const TIMEOUT_MS = 40_000; // A ping may take 25 s.
const AT_ONCE = 3; // A browser opens six connections to a host, and the live page needs some.
const NO_ANSWER = { detail: "The arena did not answer. Nothing that you typed is lost: try again." };
const NOT_A_TOKEN = { errors: { token: ["Paste a token here, or the whole of connect.py's token file"] } };
const NOT_KEPT = { detail: "This browser lets the page keep nothing. Allow site data for this address." };
const busy = new Set(); // Forms' names, since a form itself may be replaced while it is sent.

const filled = (address, json) => address.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(json[key]));

// The same request keeps its key until it has succeeded, over a reload too.
function idempotencyKey(form, body) {
  const { attempt } = readDraft(form);
  if (attempt?.request === body) return attempt.key;
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  addToDraft(form, { attempt: { request: body, key } });
  return key;
}

// Gives `{ json }` or `{ problem }`. If the reply is a CSV file, `json` is empty and `file` has the file.
async function call(method, path, headers, body) {
  const reply = await request(path, { method, headers, body, timeoutMs: TIMEOUT_MS });
  const { ok, status, json } = reply;
  const type = reply.headers.get("Content-Type");
  if (ok && type?.startsWith("text/csv")) return { json: {}, file: new Blob([reply.bytes], { type }) };
  if (ok && (json || status === 204)) return { json: json ?? {} };
  return { problem: json?.detail ? json : NO_ANSWER };
}

// A plain link cannot send the token, so a private file is fetched first and then handed to the browser.
function save(file, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
}

// Gives null if the visitor would rather not have a token.
async function callWithToken(form) {
  const [method, path] = filled(form.dataset.call, valuesOf(form)).split(" ");
  const body = method === "GET" ? undefined : JSON.stringify(bodyOf(form, method === "PATCH"));
  const headers = body && { "Content-Type": "application/json", "Idempotency-Key": idempotencyKey(form, body) };
  for (let refused = false; ; refused = true) {
    if ((refused || !keptToken()) && !(await askForToken(refused))) return null;
    const outcome = await call(method, path, { ...headers, ...authorization(keptToken()) }, body);
    if (outcome.problem?.code !== "invalid_token") return outcome;
  }
}

async function callForToken(form) {
  const field = form.elements.token;
  const pasted = field && tokenIn(field.value);
  if (field && !pasted) return { problem: NOT_A_TOKEN };
  const outcome = await call(...form.dataset.call.split(" "), authorization(pasted));
  try {
    if (outcome.json) keepToken(pasted ?? outcome.json.token);
  } catch {
    return { problem: NOT_KEPT };
  }
  return outcome;
}

function carryOut(form) {
  if ("keepsToken" in form.dataset) return callForToken(form);
  if (!("forgetsToken" in form.dataset)) return callWithToken(form);
  forgetToken();
  forgetDrafts();
  return { json: {} };
}

function showOutcome(box, json) {
  box.hidden = false;
  for (const part of box.querySelectorAll("[data-if]")) part.hidden = !valueAt(json, part.dataset.if);
  for (const part of box.querySelectorAll("[data-text]")) {
    const value = valueAt(json, part.dataset.text);
    part.textContent = typeof value === "number" ? Math.ceil(value).toLocaleString("en") : value;
  }
  for (const link of box.querySelectorAll("[data-href]")) link.href = filled(link.dataset.href, json);
}

function markBusy(name, isBusy) {
  busy[isBusy ? "add" : "delete"](name);
  formNamed(name)?.querySelector("[type=submit]").setAttribute("aria-disabled", isBusy);
}

// Gives true if the browser is leaving the page.
async function send(submitted) {
  clearErrors(submitted);
  const unread = unreadable(submitted);
  if (unread) return showErrors(submitted, unread);
  const form = await confirmed(submitted);
  if (!form) return;
  const { name, go, done, saves } = form.dataset;
  const outcome = await carryOut(form);
  if (!outcome) return;
  if (outcome.file) save(outcome.file, saves);
  if (outcome.json) {
    startAfresh(formNamed(name) ?? form);
    if (go) {
      location.assign(filled(go, outcome.json));
      return true;
    }
  }
  if (outcome.problem !== NO_ANSWER) await refreshParts();
  const shown = formNamed(name);
  if (outcome.problem) return shown ? showErrors(shown, outcome.problem) : toast(problemInWords(form, outcome.problem));
  const box = shown?.querySelector(".outcome");
  if (box) showOutcome(box, outcome.json);
  if (box && shown.contains(document.activeElement)) box.scrollIntoView({ block: "nearest" });
  if (done) toast(done);
  form.closest("dialog")?.close("yes");
  // What had the focus may be gone, and the keyboard must not have to start from the top.
  if (document.activeElement === document.body) {
    (shown?.querySelector("[type=submit]") ?? document.querySelector("server-part"))?.focus({ preventScroll: true });
  }
}

async function submit(form) {
  const { name } = form.dataset;
  if (busy.has(name)) return;
  markBusy(name, true);
  let leaving = false;
  try {
    leaving = await send(form);
  } finally {
    if (!leaving) markBusy(name, false);
  }
}

function submitAll(prefix) {
  const forms = [...document.querySelectorAll(`form[data-name^="${prefix}"]`)];
  const work = async () => {
    while (forms.length) await submit(forms.shift());
  };
  for (let lane = 0; lane < AT_ONCE; lane++) work();
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.name) return;
  event.preventDefault();
  submit(event.target);
});
document.addEventListener("input", ({ target }) => {
  if (target.form?.dataset.name) noteTyping(target.form);
});
document.addEventListener("click", (event) => {
  const button = event.target.closest(":is(server-part, dialog) button");
  if (!button) return;
  // By the second click of two, the first may be done, and another button may be under the pointer.
  if (event.detail > 1) return event.preventDefault();
  if ("closes" in button.dataset) button.closest("dialog").close(button.value);
  if (button.dataset.submitsAll) submitAll(button.dataset.submitsAll);
  if ("asksForToken" in button.dataset) askForToken(false);
  if ("prints" in button.dataset) print();
});
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const name of busy) markBusy(name, false);
  for (const edit of document.querySelectorAll('form[data-call^="PATCH "]')) startAfresh(edit); // It was abandoned.
  refreshParts();
});
onTokenChangedElsewhere(refreshParts);
startParts();
