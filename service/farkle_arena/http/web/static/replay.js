"use strict";
// The page lists every step. This shows one at a time, and keeps the chart and the address with it.
const steps = [...document.getElementById("steps").children];
const [back, forward, position, nextMistake, chart, cursor] = [
  "back", "forward", "position", "next-mistake", "chart", "cursor",
].map((id) => document.getElementById(id));
let current = 1;
let addressTimer;

const followingMistake = () => steps.findIndex((step, index) => index >= current && "mistake" in step.dataset) + 1;

function show(number) {
  steps[current - 1].classList.remove("current");
  current = Math.min(Math.max(number, 1), steps.length);
  steps[current - 1].classList.add("current");
  position.value = current;
  cursor.setAttribute("x1", current);
  cursor.setAttribute("x2", current);
  // Not `disabled`, which would throw the keyboard's focus off the button.
  back.setAttribute("aria-disabled", current === 1);
  forward.setAttribute("aria-disabled", current === steps.length);
  nextMistake.setAttribute("aria-disabled", !followingMistake());
}

function noteInAddress() {
  forgetTimer();
  history.replaceState(null, "", `#step-${current}`);
}

function forgetTimer() {
  clearTimeout(addressTimer);
  addressTimer = null;
}

function go(number) {
  show(number);
  // Browsers limit how often the address may change, and a held key goes past that.
  forgetTimer();
  addressTimer = setTimeout(noteInAddress, 150);
}

function followAddress() {
  const linked = /^#step-(\d+)$/.exec(location.hash);
  forgetTimer();
  if (linked) show(Number(linked[1]));
  else show(location.hash ? current : 1); // Back may lead to the address that the visit began with.
  if (linked) steps[current - 1].parentElement.parentElement.scrollIntoView({ block: "nearest" });
}

back.addEventListener("click", () => go(current - 1));
forward.addEventListener("click", () => go(current + 1));
nextMistake.addEventListener("click", () => go(followingMistake() || current));
position.addEventListener("input", () => go(position.valueAsNumber));
chart.addEventListener("click", ({ clientX }) => {
  const { left, width } = chart.getBoundingClientRect();
  go(Math.round(((clientX - left) / width) * steps.length));
});
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(current + by);
});
// Back must find the step that was showing, even if the address had not caught up with it.
document.addEventListener("click", ({ target }) => {
  if (addressTimer && target.closest("a")) noteInAddress();
});
addEventListener("hashchange", followAddress);
followAddress();
