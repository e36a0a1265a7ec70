// What the forms say and ask outside themselves. templates/yours/dialogs.html has the markup.
import { formNamed, linesOf, valuesOf } from "./fields.js";
import { refreshParts } from "./parts.js";

const TOAST_MS = 7000;
const MOST_NAMED = 5;
const OUTDATED = "That can no longer be done, since things have changed. The page now shows how they stand.";
let toastTimer;

export function toast(words) {
  const box = document.getElementById("toast");
  box.textContent = words;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), TOAST_MS);
}

// Whether the dialog was closed with a yes.
function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

export function askForToken(refused) {
  const dialog = document.getElementById("token-dialog");
  dialog.querySelector(".refused").hidden = !refused;
  return ask(dialog);
}

// Pasting new names over a list, instead of after it, would silently drop the old ones.
function removalQuestion(form) {
  const list = form.querySelector("[data-confirm-removed]");
  if (!list) return null;
  const plain = (line) => line.normalize().replace(/\s+/g, " ");
  const kept = new Set(valuesOf(form)[list.name]?.map(plain));
  const removed = linesOf(list.defaultValue).filter((line) => !kept.has(plain(line)));
  const named = removed.length > MOST_NAMED ? `${removed.length} names` : removed.join("; ");
  return named && list.dataset.confirmRemoved.replace("{}", () => named);
}

function questionOf(form) {
  const past = [...form.querySelectorAll("[data-confirm-past]")].find((time) => new Date(time.value) <= new Date());
  const usual = (form.querySelector("[data-confirm]:not([hidden])") ?? form).dataset.confirm;
  return [removalQuestion(form), past?.dataset.confirmPast ?? usual].filter(Boolean).join(" ");
}

// Asks a form's question, which follows the form if the server renders that again. Gives the words agreed to.
async function agreement(form) {
  const dialog = document.getElementById("confirm");
  const [question, yes] = [dialog.querySelector("p"), dialog.querySelector("[value=yes]")];
  const own = form.querySelector("[type=submit]");
  [question.textContent, yes.textContent, yes.className] = [questionOf(form), own.textContent, own.className];
  const follow = () => {
    const present = formNamed(form.dataset.name);
    if (present) {
      question.textContent = questionOf(present);
    } else {
      dialog.close();
      toast(OUTDATED);
    }
  };
  document.addEventListener("part:updated", follow);
  const agreed = await ask(dialog);
  document.removeEventListener("part:updated", follow);
  return agreed ? question.textContent : null;
}

// Gives the form to send, as the server last rendered it, or null if the visitor does not agree to its question.
export async function confirmed(form) {
  if (!questionOf(form)) return form;
  if (!form.closest("[data-every]")) return (await agreement(form)) && form;
  // Another tab or another visitor may have changed what the question describes, even while it was open.
  refreshParts();
  const agreed = await agreement(form);
  if (!agreed) return null;
  await refreshParts();
  const present = formNamed(form.dataset.name);
  if (!present) toast(OUTDATED);
  return present && questionOf(present) !== agreed ? confirmed(present) : present;
}
