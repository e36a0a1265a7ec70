// What each tap and key does. A move is kept only once all of it has come back, so a failure changes nothing.
import { Failure } from "./arena.js";
import * as games from "./game.js";
import * as saved from "./saved.js";
import * as setup from "./setup.js";
import * as board from "./board.js";

// A tap this soon after the board changed was meant for what was there before.
const DOUBLE_TAP_MS = 600;
const byId = (id) => document.getElementById(id);
const [gameElement, trouble] = [byId("game"), byId("trouble")];

let game = null;
let busy = false;
let settled; // Resolves when a tap can no longer be the second half of the last one.
let retry = null;
let queued = null; // A new game that was asked for while the board was busy.

/** Runs one task at a time, and ignores any other until it is done and a double tap is past. */
async function run(task) {
  if (busy) return;
  setBusy(true);
  trouble.hidden = true;
  try {
    await task();
  } catch (error) {
    showTrouble(error, task);
  } finally {
    await settled;
    setBusy(false);
  }
  const next = queued;
  queued = null;
  if (next) run(next);
  else if (saved.changedElsewhere() && trouble.hidden) run(resume);
}

/** Runs a task on this tab's game. If another tab has moved on, the tap is dropped and this tab catches up. */
function runOnGame(task) {
  run(() => (saved.changedElsewhere() ? resume() : task()));
}

function setBusy(now) {
  busy = now;
  gameElement.setAttribute("aria-busy", now);
  if (now) return;
  byId("undo").setAttribute("aria-disabled", !game || !games.canUndo(game));
  byId("hint")?.setAttribute("aria-disabled", !game || games.isOver(game));
}

function showTrouble(error, task) {
  if (!(error instanceof Failure || error instanceof saved.Unreadable)) throw error;
  let [words, button] = [`${error.message} Nothing is lost.`, "Try again"];
  retry = () => run(task);
  if (error.status === 401) {
    [words, button, retry] = ["This arena now keeps the solver's advice for its admin.", "Play on", () => location.reload()];
  } else if (error.status === 422 || error instanceof saved.Unreadable) {
    words = error.status ? "This game cannot go on, since the saved game is damaged." : error.message;
    [button, retry] = ["Start a new game", () => setup.open(false)];
  }
  trouble.hidden = false;
  trouble.querySelector("p").textContent = words;
  byId("retry").textContent = button;
  byId("retry").focus({ preventScroll: true });
}

/** Makes `next` the game, unless another tab moved on while the arena was answering. */
async function moveTo(next, seen) {
  const rendering = await games.scenes(next, seen);
  if (saved.changedElsewhere()) return resume();
  keep(next);
  await present(rendering);
}

function keep(next) {
  game = next;
  byId("unsaved").hidden = saved.save(game);
}

async function present(rendering) {
  byId("review").replaceChildren();
  await board.show(rendering);
  settled = new Promise((resolve) => setTimeout(resolve, DOUBLE_TAP_MS));
  if (games.isOver(game)) await showReview().catch((error) => showTrouble(error, showReview));
}

async function showReview() {
  byId("review").replaceChildren(await games.review(game));
}

/** Shows the saved game. Without one, a game starts and its first throw is made. */
async function resume() {
  const { found, adopt } = saved.load();
  if (!found) adopt();
  if (!found && game) return keep(game); // The browser's storage was cleared.
  if (!found) return moveTo(await games.played(await games.newGame(setup.wanted()), { type: "roll" }), 1);
  const bot = setup.allowed(found.bot);
  const resumed = games.upgraded({ ...found, bot });
  const rendering = await games.checkedScenes(resumed);
  game = resumed;
  adopt();
  byId("replaced").hidden = bot === found.bot;
  byId("replaced").textContent = bot === found.bot ? "" : `${found.bot} is off on this arena, so ${bot} has taken its seat.`;
  setup.follow(game);
  await present(rendering);
}

/** Starts the game that the form asks for. It replaces whatever is saved, even a game that cannot be read. */
async function start() {
  try {
    const next = await games.newGame(setup.wanted());
    const rendering = await games.scenes(next);
    setup.close();
    keep(next);
    await present(rendering);
    byId("replaced").hidden = true;
    document.activeElement.blur();
    board.focusBoard();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    setup.showFailure(error);
  }
}

/** Plays the selection that is showing now, which on a retry may differ from the one that was first tapped. */
async function play({ type, target }) {
  const action = board.offered(type, target);
  if (action) await moveTo(await games.played(game, action), game.positions.length);
}

async function hint() {
  if (board.isAdvised()) return board.showAdvice();
  const advice = await games.advice(game);
  if (saved.changedElsewhere()) return resume();
  if (advice.actions.length > 1) keep({ ...game, hints: game.hints + 1 });
  board.showAdvice(advice);
}

/** Cuts any scenes short, and runs the task as soon as the board is free. */
function runNext(task) {
  if (!busy) return run(task);
  queued = task;
  board.hurry();
}

const isUnderWay = () => games.canUndo(game) && !games.isOver(game);

const BUTTONS = {
  undo: () => runOnGame(() => moveTo(games.undone(game))),
  hint: () => runOnGame(hint),
  again: () => runOnGame(async () => moveTo(await games.rematch(game), 1)),
  retry: () => retry(),
  skip: board.hurry,
  "turn-sun": board.turnSun,
  "to-review": () => byId("review").focus(),
  "new-game": () => setup.open(Boolean(game) && (saved.changedElsewhere() || isUnderWay())),
};

byId("main").addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button || button.getAttribute("aria-disabled") === "true") return;
  const { action, face, opens, closes } = button.dataset;
  if (action) runOnGame(() => play(JSON.parse(action)));
  else if (face) board.toggle(button);
  else if (opens) byId(opens).showModal();
  else if (closes !== undefined) button.closest("dialog").close();
  else BUTTONS[button.id]?.();
});

byId("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!byId("setup").hasAttribute("aria-busy") && setup.checkNames()) {
    byId("setup").setAttribute("aria-busy", true);
    runNext(() => start().finally(() => byId("setup").removeAttribute("aria-busy")));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.repeat && event.key === "Enter") event.preventDefault(); // Held down, it would play on and on.
  if (event.repeat || !/^\w$/.test(event.key)) return;
  gameElement.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`)?.click();
});

addEventListener("storage", () => saved.changedElsewhere() && !busy && run(resume));

run(resume);
