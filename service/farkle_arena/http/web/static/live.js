"use strict";
// Keeps a page up to date by patching its <main>, for as long as that has `data-live`, whose value may be the
// milliseconds between polls. Send "live:refresh" to the document to poll at once.
{
  const POLL_MS = 1500;
  const main = document.querySelector("main");
  const connection = Object.assign(document.createElement("p"), { id: "connection" });
  const interval = () => "live" in main.dataset && (Number(main.dataset.live) || POLL_MS);
  let shownTag = null;

  function patchPage(page) {
    // DOMParser runs without scripts, so it has parsed what only a browser without them should show.
    for (const hint of page.querySelectorAll("noscript")) hint.replaceChildren();
    // Moving an element resets its scroll position.
    const scrolled = [...main.querySelectorAll(".scroll")].map((box) => [box, box.scrollLeft]);
    patch(main, page.querySelector("main"));
    document.title = page.title;
    document.body.className = page.body.className;
    for (const [box, left] of scrolled) if (box.scrollLeft !== left) box.scrollLeft = left;
  }

  function say(text) {
    if (connection.textContent !== text) connection.textContent = text;
  }

  function show(reply) {
    // The arena's own 404 is a page that says what is gone. A proxy's may only mean that the arena is down.
    const gone = reply.status === 404 && reply.headers.has("Content-Security-Policy");
    const tag = reply.headers.get("ETag");
    if (!tag || tag !== shownTag) {
      // A captive portal answers 200 with a page of its own.
      const page = (reply.ok || gone) && parseHtml(reply.text);
      if (!page || !page.querySelector("main#main")) {
        say("The arena is not answering, so this page may be out of date. Trying again…");
        return interval() && Math.max(interval(), Poller.RETRY_MS);
      }
      patchPage(page);
      shownTag = tag;
    }
    say(gone ? "What this page showed has been deleted." : "");
    return interval();
  }

  const load = () => request(location.pathname + location.search, { cache: "no-cache", headers: { Accept: "text/html" } });
  const poller = new Poller({ load, show });
  connection.setAttribute("role", "status");
  document.querySelector(".top").before(connection);
  document.addEventListener("live:refresh", () => poller.refresh());
  if (interval()) poller.refreshIn(interval());
}
