"use strict";
// Loaded before the body, so that what needs scripts is never drawn in its plain form first.
document.documentElement.classList.add("js");

// A deadline names its time zone, since it may be printed or passed on to someone in another.
function showLocalTimes(root) {
  const day = { weekday: "long", day: "numeric", month: "long", year: "numeric" };
  const inFull = { ...day, hour: "numeric", minute: "2-digit", timeZoneName: "short" };
  for (const time of root.querySelectorAll("time")) {
    const style = time.classList.contains("deadline") ? inFull : { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString([], style);
  }
}

async function copyCommand(button) {
  const code = button.parentElement.querySelector("code");
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // A classroom's plain HTTP has no clipboard API.
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("DOMContentLoaded", () => showLocalTimes(document));
document.addEventListener("click", ({ target }) => {
  if (target.matches("button.copy")) copyCommand(target);
});
