"use strict";
// Keeps a page current by patching its <main>, for as long as that has `data-live`, whose value may be the
// milliseconds between polls. The document hears "live:updated" after each change, and can be sent
// "live:refresh" to fetch one at once.
{
  const POLL_MS = 1500;
  const LONGEST_WAIT_MS = 6000;
  const GIVE_UP_MS = 15000;
  const main = document.querySelector("main");
  const connection = Object.assign(document.createElement("p"), { id: "connection" });
  let shownTag = null;
  let failures = 0;
  let latestPoll = 0;
  let timer;

  function show(html) {
    const page = new DOMParser().parseFromString(html, "text/html");
    // Its words are for readers without scripts.
    for (const hint of page.querySelectorAll("noscript")) hint.replaceChildren();
    showLocalTimes(page);
    // Moving an element rewinds its scrolling.
    const scrolled = [...main.querySelectorAll(".scroll")].map((box) => [box, box.scrollLeft]);
    patch(main, page.querySelector("main"));
    document.title = page.title;
    document.body.className = page.body.className;
    for (const [box, left] of scrolled) if (box.scrollLeft !== left) box.scrollLeft = left;
    document.dispatchEvent(new Event("live:updated"));
  }

  function say(text) {
    if (connection.textContent !== text) connection.textContent = text;
  }

  async function refresh(number) {
    const reply = await fetch(location.pathname + location.search, {
      cache: "no-cache",
      headers: { Accept: "text/html" },
      signal: timeoutSignal(GIVE_UP_MS),
    });
    // The arena's own 404 is a page that says what is gone. A proxy's may only mean that the arena is away.
    const gone = reply.status === 404 && reply.headers.has("Content-Security-Policy");
    if (!reply.ok && !gone) throw new Error(`Status ${reply.status}`);
    const tag = reply.headers.get("ETag");
    const html = await reply.text();
    if (number !== latestPoll) return;
    if (!tag || tag !== shownTag) show(html);
    shownTag = tag;
    say(gone ? "What this page showed has been deleted." : "");
  }

  async function poll() {
    const number = ++latestPoll;
    clearTimeout(timer);
    try {
      if (!document.hidden) await refresh(number);
      failures = 0;
    } catch {
      if (number === latestPoll) say("The arena is not answering, so this page may be old. Trying again…");
      failures += 1;
    }
    if (number === latestPoll) pollLater();
  }

  function pollLater() {
    const usual = Number(main.dataset.live) || POLL_MS;
    const wait = Math.max(usual, Math.min(usual * 1.5 ** failures, LONGEST_WAIT_MS));
    if ("live" in main.dataset) timer = setTimeout(poll, wait);
  }

  connection.setAttribute("role", "status");
  document.querySelector(".top").before(connection);
  document.addEventListener("live:refresh", poll);
  document.addEventListener("visibilitychange", () => "live" in main.dataset && poll());
  pollLater();
}
