"use strict";
// Keeps a bot's page saying whether it can be reached, and why not. The rest is too costly to fetch so often.
const POLL_MS = 2000;
const presence = document.getElementById("presence");

async function refresh() {
  const reply = await fetch(`/v1/bots/${presence.dataset.bot}`, { signal: timeoutSignal(5 * POLL_MS) });
  if (!reply.ok) throw new Error(`Status ${reply.status}`);
  const bot = await reply.json();
  if (bot.seen_at) {
    presence.querySelector("time").dateTime = bot.seen_at;
    showLocalTimes(presence);
  }
  presence.querySelector(".seen").hidden = !bot.seen_at;
  presence.querySelector(".fault").hidden = !bot.practice_fault;
  for (const part of presence.querySelectorAll("[data-fault]")) {
    part.textContent = bot.practice_fault?.[part.dataset.fault] ?? "";
  }
  return bot.status;
}

async function poll() {
  if (!document.hidden) {
    const status = await refresh().catch(() => "unknown");
    for (const words of presence.querySelectorAll("[data-status]")) words.hidden = words.dataset.status !== status;
  }
  setTimeout(poll, POLL_MS);
}

setTimeout(poll, POLL_MS);
