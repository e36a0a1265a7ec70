// The form for a new game.
const dialog = document.getElementById("setup");
const form = dialog.querySelector("form");
const error = document.getElementById("setup-error");
const fields = form.elements;
const names = [...form.querySelectorAll("#names input")];

function update() {
  const people = Number(fields.people.value);
  const [preset, bot] = [fields.preset, fields.bot].map((select) => select.selectedOptions[0].dataset);
  document.getElementById("about-preset").textContent = preset.about;
  document.getElementById("about-bot").textContent = bot.about;
  document.getElementById("opponent").hidden = people > 1;
  fields["rules.target"].placeholder = preset.target;
  fields["rules.target"].disabled = "fixedTarget" in preset; // A barrel suits only its own target.
  fields["rules.finish"].disabled = "fixedFinish" in preset;
  if ("fixedFinish" in preset) fields["rules.finish"].checked = false;
  names.forEach((name, seat) => (name.parentElement.hidden = people === 1 || seat >= people));
}

/** What the form asks for: at first, the usual game against the usual bot. */
export function wanted() {
  const people = Number(fields.people.value);
  const bot = people === 1 ? fields.bot.value : null;
  return {
    bot,
    players: bot ? ["You", bot] : names.slice(0, people).map((name) => name.value.trim() || name.placeholder),
    rules: {
      base: fields.preset.value,
      target: fields["rules.target"].value.trim() || null,
      finish: fields["rules.finish"].checked ? "exact" : null,
    },
  };
}

/** The bot, if this arena lets it play, or else the usual one. */
export function allowed(bot) {
  const options = [...fields.bot.options];
  return options.find((one) => one.value === bot)?.disabled ? options.find((one) => one.defaultSelected).value : bot;
}

/** Sets the form to a game's rules and players, as they are likely to be wanted again. */
export function follow({ rules, bot, positions }) {
  const { players } = positions[0].state;
  fields.preset.value = rules.base;
  fields.people.value = bot ? 1 : players.length;
  if (bot) fields.bot.value = bot;
  else players.forEach(({ name }, seat) => (names[seat].value = name === names[seat].placeholder ? "" : name));
  const target = rules.target.toLocaleString("en");
  fields["rules.target"].value = target === fields.preset.selectedOptions[0].dataset.target ? "" : target;
  fields["rules.finish"].checked = rules.finish === "exact";
}

export function open(endsGame) {
  document.getElementById("setup-ends").hidden = !endsGame;
  showError("");
  update();
  dialog.showModal();
}

export const close = () => dialog.close();

/** Whether every player has a name of their own. If not, the form says so. */
export function checkNames() {
  const asRead = (name) => name.normalize("NFKC").replace(/\p{Cf}/gu, "").replace(/\s+/g, " ").trim().toLowerCase();
  const { players } = wanted();
  const repeated = players.map(asRead).findIndex((name, seat, all) => all.indexOf(name) < seat);
  if (repeated >= 0) showError(`Two players are called ${players[repeated]}. Give each a different name.`, names[repeated]);
  return repeated < 0;
}

/** Says why the arena refused the game, naming a field by its label and never as the API does. */
export function showFailure(failure) {
  const [path, [problem] = []] = Object.entries(failure.errors)[0] ?? [];
  const field = fields[path];
  if (field) showError(`${field.parentElement.textContent.trim()}: ${problem}.`, field);
  else if (problem) showError(`This game cannot be played: ${problem}.`, fields["rules.target"]);
  else showError(failure.message);
}

/** Shows the words, and marks the field that they are about. */
function showError(words, field) {
  for (const other of fields) {
    other.removeAttribute("aria-invalid");
    other.removeAttribute("aria-errormessage");
  }
  error.textContent = words;
  field?.setAttribute("aria-invalid", true);
  field?.setAttribute("aria-errormessage", error.id);
  field?.focus();
  field?.scrollIntoView({ block: "nearest" });
}

form.addEventListener("change", ({ target }) => {
  if (target === fields.preset) fields["rules.target"].value = ""; // Presets score on different scales.
  update();
});
