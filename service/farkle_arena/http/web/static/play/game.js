// A game, as the API refereed it. Each function gives a new game and leaves the old one as it was.
//
// `positions` has each of the API's replies: its `state` (less the `rules`, which stand once), its `events`,
// and how many legal actions it had. Against a `bot`, that is seat 1, and a game never rests on its turn.
import { ask, rendered } from "./arena.js";

export const VERSION = 1;
const TURNS_RENDERED = 12;
const MOST_EVENTS = Number(document.getElementById("game").dataset.mostEvents);

const stateAt = (game, index) => ({ ...game.positions.at(index).state, rules: game.rules });
const eventsOf = (positions) => positions.flatMap((position) => position.events);
const botIsUp = (game, state) => Boolean(game.bot) && state.current === 1;

export const isOver = (game) => stateAt(game, -1).phase === "over";

function turnStarts(game) {
  return game.positions.flatMap(({ state }, index) => (state.phase === "start" ? [index] : []));
}

/** It names the throw by its place in the game, so neither an undo nor a retry gets other dice. */
function nextSeed(game) {
  const starts = turnStarts(game);
  return `${game.seed}/${starts.length}/${game.positions.length - starts.at(-1)}`;
}

async function followedBy(game, { state: { rules, ...state }, events, legal_actions }) {
  const position = { state, events, actions: legal_actions.length };
  const next = { ...game, rules, positions: [...game.positions, position] };
  if (isOver(next) || !botIsUp(next, state)) return next;
  return followedBy(next, await ask("games/autoplay", { state: stateAt(next, -1), bot: next.bot, seed: nextSeed(next) }));
}

/** Nobody can beat an exact finish in the presets, so the first player to hit it wins at once. */
const withoutLastTurns = (rules) => (rules.finish === "exact" ? { ...rules, ending: "first_to_target" } : rules);

/** Earlier releases saved exact-finish games with a last round. It is dropped, unless it has already begun. */
export function upgraded(game) {
  const hasBegun = isOver(game) || game.positions.some(({ state }) => state.closer !== null);
  return hasBegun ? game : { ...game, rules: withoutLastTurns(game.rules) };
}

export async function newGame({ rules, players, bot, first = 0 }) {
  const seed = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const game = { version: VERSION, seed, bot, undos: 0, hints: 0, positions: [] };
  return followedBy(game, await ask("games", { rules: withoutLastTurns(rules), players, first }));
}

/** The same players again, with the next player first. */
export function rematch(game) {
  const { players, current } = stateAt(game, 0);
  const names = players.map((player) => player.name);
  return newGame({ rules: game.rules, players: names, bot: game.bot, first: (current + 1) % names.length });
}

export async function played(game, action) {
  return followedBy(game, await ask("games/advance", { state: stateAt(game, -1), action, seed: nextSeed(game) }));
}

function lastDecision(game) {
  return game.positions.slice(0, -1).findLastIndex(({ state, actions }) => actions > 1 && !botIsUp(game, state));
}

export const canUndo = (game) => lastDecision(game) >= 0;

export function undone(game) {
  return { ...game, undos: game.undos + 1, positions: game.positions.slice(0, lastDecision(game) + 1) };
}

export const advice = (game) => ask("advice", { state: stateAt(game, -1), objective: "win_probability" });

function since(game, index) {
  return { state: stateAt(game, index), events: eventsOf(game.positions.slice(index + 1)), bot: game.bot };
}

/** The board now, led up to by what followed the first `seen` positions. */
export function scenes(game, seen = game.positions.length) {
  const from = turnStarts(game).at(-TURNS_RENDERED) ?? 0;
  return rendered("scenes", { ...since(game, from), seen: eventsOf(game.positions.slice(from + 1, seen)).length });
}

/** The first turn from which the arena takes the rest of the game at once: 0, unless it is very long. */
function firstTurnTaken(game) {
  const starts = turnStarts(game);
  let [turn, events] = [0, eventsOf(game.positions.slice(1)).length];
  for (; events > MOST_EVENTS && turn + 1 < starts.length; turn++) {
    events -= eventsOf(game.positions.slice(starts[turn] + 1, starts[turn + 1] + 1)).length;
  }
  return turn;
}

const sinceTurn = (game, turn) => since(game, turn && turnStarts(game)[turn]);

/** The same, from all the events that the arena takes, so that a flaw anywhere in them is found now. */
export const checkedScenes = (game) => rendered("scenes", sinceTurn(game, firstTurnTaken(game)));

export function review(game) {
  const skipped = firstTurnTaken(game);
  return rendered("review", { ...sinceTurn(game, skipped), skipped, undos: game.undos, hints: game.hints });
}
