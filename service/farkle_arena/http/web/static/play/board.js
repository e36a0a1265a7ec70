// Shows what the server rendered (templates/play/scenes.html), and keeps the selection of dice.
const [scene, note, actions, said] = ["scene", "note", "actions", "said"].map((id) => document.getElementById(id));
const SENTENCES_KEPT = 8;

let rendering; // All of it, with a template for each selection.
let choice; // The one that is shown.
let advice; // For this position, once it was asked for.
let hurried = false;
let endPause = () => {};
let lastHeading = "";

const dice = () => [...scene.querySelectorAll("button[data-face]")];
const isPicked = (die) => die.getAttribute("aria-pressed") === "true";
const choices = (picked) => [...rendering.querySelectorAll(".choice")].filter((one) => one.dataset.picked === picked);
const copyOf = (id) => rendering.getElementById(id).content.cloneNode(true);
const keyOf = ({ type, keep, target }) => JSON.stringify([type, keep, target]);
const playing = (holder, action) =>
  [...holder.querySelectorAll("[data-action]")].find((button) => keyOf(JSON.parse(button.dataset.action)) === keyOf(action));

export const isAdvised = () => Boolean(advice);

/** The action of this type and target for the dice that are selected, if the buttons offer one. */
export function offered(type, target) {
  const shown = [...actions.querySelectorAll("[data-action]")].map((button) => JSON.parse(button.dataset.action));
  return shown.find((action) => action.type === type && action.target === target);
}

/** Plays the scenes out, and resolves when somebody is to act. */
export async function show(latest) {
  [rendering, advice, hurried] = [latest, undefined, false];
  const scenes = [...rendering.querySelectorAll(".scene")];
  const last = scenes.pop();
  const hadFocus = scene.contains(document.activeElement) || actions.contains(document.activeElement);
  fill("game-name", "rules-card");
  for (const one of scenes) {
    if (hurried) break;
    note.replaceChildren();
    if (!("bot" in one.dataset)) actions.replaceChildren(copyOf("waiting"));
    else if (!actions.querySelector("#skip")) actions.replaceChildren(copyOf("watching"));
    setScene(one);
    if (hadFocus) focusBoard();
    await new Promise((resolve) => {
      endPause = resolve;
      setTimeout(resolve, one.dataset.pause);
    });
  }
  setScene(last);
  fill("log");
  choose(rendering.querySelector("[data-given]") ?? choices("")[0]);
  if (hadFocus) focusBoard();
}

export function hurry() {
  hurried = true;
  endPause();
}

/** Moves the focus to what is next to do, unless it has gone elsewhere on the page. */
export function focusBoard() {
  if (document.activeElement !== document.body) return;
  const next = actions.querySelector("button:not([aria-disabled])") ?? dice()[0] ?? actions.firstElementChild;
  next?.focus({ preventScroll: true });
}

function fill(...ids) {
  for (const id of ids) {
    document.getElementById(id).replaceChildren(rendering.querySelector(`[data-fills="${id}"]`).content.cloneNode(true));
  }
}

function setScene(template) {
  scene.replaceChildren(template.content.cloneNode(true));
  const [heading, told] = ["h2", ".told"].map((part) => scene.querySelector(part).textContent.trim());
  // The last turn's words stay on the board until the next throw, and are not read out twice.
  const isNews = !scene.querySelector(".past") || hurried || !said.childElementCount;
  const sentence = document.createElement("p");
  sentence.textContent = [heading !== lastHeading && heading.replace(/[^!]$/, "$&:"), isNews && told].filter(Boolean).join(" ");
  said.append(sentence);
  if (said.childElementCount > SENTENCES_KEPT) said.firstElementChild.remove();
  lastHeading = heading;
}

function pick(die, picked) {
  die.setAttribute("aria-pressed", picked);
  die.querySelector(".die").classList.toggle("kept", picked);
}

/** Selects a choice's dice for the player. */
function choose(template) {
  const places = template.dataset.places?.split(" ") ?? [];
  dice().forEach((die, place) => pick(die, places.includes(String(place))));
  offer(template);
}

function offer(template) {
  choice = template;
  const [words, buttons] = template.content.cloneNode(true).children;
  note.className = words.className;
  note.replaceChildren(...words.childNodes);
  actions.replaceChildren(...(buttons ?? copyOf("waiting")).children);
  for (const action of advice?.actions ?? []) {
    const tag = document.createElement("span");
    tag.className = action.value === advice.actions[0].value ? "value best" : "value";
    tag.textContent = `${advice.exact ? "" : "about "}${(100 * action.value).toFixed(1)}% to win`;
    playing(actions, action)?.append(tag);
  }
}

export function toggle(die) {
  pick(die, !isPicked(die));
  const faces = dice().filter(isPicked).map((one) => one.dataset.face);
  offer(choices(faces.sort((a, b) => a - b).join(" "))[0]);
}

/** Shows the next of the keeps that the same dice can make. */
export function turnSun() {
  const same = choices(choice.dataset.picked);
  offer(same[(same.indexOf(choice) + 1) % same.length]);
  note.querySelector("button").focus();
}

/** Selects the best move's dice. Until the next move, every button has its chance of winning. */
export function showAdvice(given = advice) {
  advice = given;
  const [best] = advice.actions;
  choose([...rendering.querySelectorAll(".choice")].find((one) => playing(one.content, best)));
  note.textContent = `Hint: ${playing(actions, best).dataset.words}.`;
}
