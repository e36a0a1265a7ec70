"use strict";
// Loaded before the body, so that what needs scripts is never drawn in its plain form first.
document.documentElement.classList.add("js");

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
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
