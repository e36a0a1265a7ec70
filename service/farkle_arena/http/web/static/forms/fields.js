// A form's fields: what they say as JSON, and what is kept of them over a reload.
const DRAFT = "farkle.draft.";
const DRAFT_VERSION = 1;
const asRendered = new WeakMap();
const formsSeen = new Set(); // By name, since this page was loaded.
const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
let idsGiven = 0;

export const formNamed = (name) => document.querySelector(`form[data-name="${name}"]`);
export const controlsOf = (form) => [...form.querySelectorAll("input[name], select[name], textarea[name]")];
const isChoice = (control) => control.type === "checkbox" || control.type === "radio";
const stateOf = (control) => (isChoice(control) ? control.checked : control.value);
const keyOf = (control) => `${control.name} ${control.type} ${isChoice(control) ? control.value : ""}`;

export const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export function valueAt(json, path) {
  return path.split(".").reduce((outer, key) => outer?.[key], json);
}

function setAt(json, path, value) {
  const keys = path.split(".");
  const last = keys.pop();
  for (const key of keys) {
    if (typeof json[key] !== "object") json[key] = {};
    json = json[key];
  }
  json[last] = value;
}

// Text goes as it was typed, since the API reads "10,000" and words the refusals.
export function valuesOf(form) {
  const values = {};
  for (const control of controlsOf(form)) {
    if (control.closest("[data-when][hidden]")) continue;
    const { name } = control;
    const text = isChoice(control) && !control.checked ? "" : control.value.trim();
    if (control.dataset.as === "lines") {
      setAt(values, name, [...new Set([...(valueAt(values, name) ?? []), ...linesOf(text)])]);
    } else if (!text) {
      if (control.required) setAt(values, name, "");
    } else if (control.dataset.as === "list") {
      setAt(values, name, linesOf(text));
    } else if (control.dataset.as === "json") {
      setAt(values, name, JSON.parse(text));
    } else {
      setAt(values, name, control.type === "datetime-local" ? new Date(text).toISOString() : text);
    }
  }
  return values;
}

// With `changesOnly`, what was left alone is not sent, and what was emptied is null.
export function bodyOf(form, changesOnly) {
  const now = valuesOf(form);
  const before = changesOnly ? asRendered.get(form).values : {};
  const sent = Object.keys({ ...before, ...now }).filter(
    (key) => !key.startsWith("_") && JSON.stringify(before[key]) !== JSON.stringify(now[key]),
  );
  for (const control of form.querySelectorAll("[data-always]")) sent.push(control.name);
  return Object.fromEntries(sent.map((key) => [key, now[key] ?? null]));
}

export function readDraft(form) {
  try {
    const draft = JSON.parse(sessionStorage.getItem(DRAFT + form.dataset.name));
    return draft.version === DRAFT_VERSION ? draft : {};
  } catch {
    return {};
  }
}

export function addToDraft(form, more) {
  const draft = { ...readDraft(form), ...more, version: DRAFT_VERSION };
  try {
    sessionStorage.setItem(DRAFT + form.dataset.name, JSON.stringify(draft));
  } catch {
    // A browser that keeps nothing still has the form itself.
  }
}

export function forgetDrafts() {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(DRAFT)) sessionStorage.removeItem(key);
}

export function noteTyping(form) {
  showWhatApplies(form);
  if ("keepsToken" in form.dataset) return;
  const { states } = asRendered.get(form);
  const changed = controlsOf(form).filter((control) => stateOf(control) !== states.get(control));
  addToDraft(form, { typed: Object.fromEntries(changed.map((one) => [keyOf(one), stateOf(one)])) });
}

export function startAfresh(form) {
  addToDraft(form, { typed: {}, attempt: null });
  form.reset();
  showWhatApplies(form);
}

function showWhatApplies(form) {
  for (const box of form.querySelectorAll("[data-when]")) {
    const [name, wanted] = box.dataset.when.split("=");
    box.hidden = !wanted.split("|").includes(form.elements[name].value);
  }
  for (const option of form.querySelectorAll("[data-hints]:checked")) {
    for (const [name, hint] of Object.entries(JSON.parse(option.dataset.hints))) {
      const control = form.elements[name];
      if (control.options) control.options[0].textContent = hint;
      else control.placeholder = hint;
    }
  }
}

export function describe(field, words) {
  words.id ||= `words-${++idsGiven}`;
  for (const control of controlsOf(field)) {
    const others = control.getAttribute("aria-describedby") ?? "";
    control.setAttribute("aria-describedby", `${words.id} ${others}`.trim());
  }
}

export function reveal(element) {
  for (let box = element.closest("details"); box; box = box.parentElement.closest("details")) box.open = true;
}

// Someone who left an edit and comes back expects what is saved, and would not look for their old changes.
function forgetAbandonedEdit(form) {
  const { name, call } = form.dataset;
  if (call?.startsWith("PATCH ") && !reloaded && !formsSeen.has(name)) addToDraft(form, { typed: {} });
  formsSeen.add(name);
}

export function prepare(form) {
  if (asRendered.has(form)) return;
  forgetAbandonedEdit(form);
  for (const input of form.querySelectorAll("[data-moment]")) {
    const moment = new Date(input.dataset.moment);
    input.defaultValue = new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  for (const zone of form.querySelectorAll("[data-zone]")) {
    zone.textContent = Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll("_", " ");
  }
  for (const hint of form.querySelectorAll(".field > .hint")) describe(hint.parentElement, hint);
  showWhatApplies(form);
  const states = new Map(controlsOf(form).map((control) => [control, stateOf(control)]));
  asRendered.set(form, { states, values: valuesOf(form) });
  const { typed = {} } = readDraft(form);
  for (const control of controlsOf(form)) {
    const state = typed[keyOf(control)];
    if (state === undefined || (control.options && ![...control.options].some((one) => one.value === state))) continue;
    control[isChoice(control) ? "checked" : "value"] = state;
    reveal(control);
  }
  showWhatApplies(form);
}
