// The API's refusals, in a form's own words and beside its fields.
import { controlsOf, describe, reveal } from "./fields.js";

// A word such as games_per_match or crosses.penalty. What a visitor typed comes back in quotes, and never matches.
const API_NAME = /(^|\s)([a-z]+(?:[._][a-z]+)+)(?=[,;:.?]?(?:\s|$))/g;

const fieldsOf = (form) => [...form.querySelectorAll("[data-field]")];
const labelOf = (field) => field?.querySelector(":scope > .label, :scope > label > .label")?.textContent;
const sentence = (words) => words[0].toUpperCase() + words.slice(1) + (/[.?]$/.test(words) ? "" : ".");

// The field of this path or, failing that, of the nearest path above it.
function fieldAt(fields, path) {
  const own = fields.find((field) => field.dataset.field === path);
  return own ?? (path.includes(".") ? fieldAt(fields, path.replace(/\.[^.]*$/, "")) : undefined);
}

// The API names fields as JSON does, and the form by their labels.
function inLabels(form, message) {
  return message.replace(API_NAME, (_, space, name) => {
    const label = labelOf(fieldsOf(form).find(({ dataset }) => [name, `rules.${name}`].includes(dataset.field)));
    const words = name.includes(".") ? name : name.replaceAll("_", " ");
    return space + (label && label.toLowerCase() !== words ? `“${label}”` : words);
  });
}

// A message for where it cannot stand beside its field, so it begins with the field's labels.
function withSubject(form, path, message) {
  const labels = [];
  for (let field = fieldAt(fieldsOf(form), path); field; field = field.parentElement.closest("[data-field]")) {
    if (labelOf(field)) labels.unshift(labelOf(field));
  }
  return sentence((labels.length ? `${labels.join(", ")}: ` : "") + inLabels(form, message));
}

// `problem` is as the API gives it.
export function problemInWords(form, problem) {
  const errors = Object.entries(problem.errors ?? {}).map(([path, [message]]) => withSubject(form, path, message));
  return errors.join(" ") || sentence(inLabels(form, problem.detail));
}

// A part that follows a form leaves the wording of its refusals to this, since the labels are the form's.
export function wordProblemsIn(root) {
  for (const place of root.querySelectorAll("[data-problem]")) {
    place.textContent = withSubject(place.closest("form"), place.dataset.path, place.dataset.problem);
  }
}

export function clearErrors(form) {
  for (const error of form.querySelectorAll(".error")) {
    for (const control of form.querySelectorAll(`[aria-describedby~="${error.id}"]`)) {
      control.setAttribute("aria-describedby", control.getAttribute("aria-describedby").replace(error.id, ""));
      control.removeAttribute("aria-invalid");
    }
    error.remove();
  }
}

// What belongs to no field stands by the form's button.
export function showErrors(form, problem) {
  clearErrors(form);
  const fields = fieldsOf(form).filter((field) => !field.closest("[hidden]"));
  const fieldFor = (code) => fields.find((field) => field.dataset.codes?.split(" ").includes(code));
  const placed = Object.entries(problem.errors ?? {}).map(([path, [message]]) => {
    const field = fieldAt(fields, path) ?? fieldFor(path);
    return [field, field ? sentence(inLabels(form, message)) : withSubject(form, path, message)];
  });
  if (!placed.length) placed.push([fieldFor(problem.code), problemInWords(form, problem)]);
  for (const [field, textContent] of placed) {
    const error = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent });
    (field ?? form).append(error);
    reveal(error);
    if (!field) continue;
    describe(field, error);
    controlsOf(field)[0].setAttribute("aria-invalid", "true");
  }
  const first = form.querySelector("[aria-invalid]");
  first?.focus({ preventScroll: true });
  form.querySelector(".error").scrollIntoView({ block: first ? "center" : "nearest" });
}

// A half-typed time reads as none at all, so the API could not refuse it.
export function unreadable(form) {
  const halves = controlsOf(form).filter((control) => control.validity.badInput);
  const errors = halves.map((control) => [control.name, ["needs both a date and a time, or neither"]]);
  return errors.length ? { errors: Object.fromEntries(errors) } : null;
}
