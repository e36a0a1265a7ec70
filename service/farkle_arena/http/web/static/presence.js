"use strict";
// Keeps the status line of a bot's page up to date. The rest of that page costs too much to fetch so often.
{
  const POLL_MS = 2000;
  const line = document.getElementById("presence");

  function show(reply) {
    const fresh = reply.ok && parseHtml(reply.text).getElementById("presence");
    if (fresh) patch(line, fresh);
    else line.textContent = reply.status === 404 ? "This bot has been deleted." : "The arena is not answering. Trying again…";
    return fresh ? POLL_MS : Poller.RETRY_MS;
  }

  new Poller({ load: () => request(line.dataset.src), show }).refreshIn(POLL_MS);
}
