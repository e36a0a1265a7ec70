// The game that this browser keeps. Every tab shows the same one.
import { VERSION } from "./game.js";

const KEY = "farkle.play";
let known = null; // The stored text that this tab's game came from, or was last saved as.

export class Unreadable extends Error {}

function stored() {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null; // Storage is off, which `save` will report.
  }
}

export const changedElsewhere = () => stored() !== known;

/**
 * The saved game, or null. Call `adopt` once that game is on the board. Until then this tab counts as behind,
 * so a refresh that fails cannot let the tab's old game overwrite the saved one.
 */
export function load() {
  const text = stored();
  return { found: text === null ? null : parse(text), adopt: () => (known = text) };
}

function parse(text) {
  let game;
  try {
    game = JSON.parse(text);
  } catch {
    throw new Unreadable("The saved game is damaged.");
  }
  if (game?.version > VERSION) throw new Unreadable("The saved game is from a later version of this page.");
  if (!isSound(game)) throw new Unreadable("The saved game is damaged.");
  return game;
}

/** Its shape alone: the arena judges the rest. */
function isSound(game) {
  const isPosition = (one) => Array.isArray(one?.events) && Array.isArray(one.state?.players);
  const { version, rules, positions, undos, hints } = game ?? {};
  const hasPositions = Array.isArray(positions) && positions.length > 0 && positions.every(isPosition);
  return version === VERSION && hasPositions && [rules?.target, undos, hints].every(Number.isInteger);
}

/** Whether it could be saved. */
export function save(game) {
  const text = JSON.stringify(game);
  try {
    localStorage.setItem(KEY, text);
  } catch {
    return false;
  }
  known = text;
  return true;
}
