"use strict";
// How every script talks to the arena: `request` makes one request, and a `Poller` repeats one.

/**
 * Resolves to `{ ok, status, headers, bytes, text, json }`, and never rejects. `status` is 0 if no whole reply came
 * in time. `json` is null unless the reply is JSON. The other options are those of `fetch`.
 */
async function request(url, { timeoutMs = 15_000, ...options } = {}) {
  const controller = new AbortController(); // Safari 15 has no AbortSignal.timeout.
  const timer = setTimeout(() => controller.abort(), timeoutMs);
  try {
    const reply = await fetch(url, { ...options, signal: controller.signal });
    const { ok, status, headers } = reply;
    const bytes = await reply.arrayBuffer();
    const text = new TextDecoder().decode(bytes);
    const isJson = text && headers.get("Content-Type")?.includes("json");
    return { ok, status, headers, bytes, text, json: isJson ? JSON.parse(text) : null };
  } catch {
    return { ok: false, status: 0, headers: new Headers(), bytes: null, text: "", json: null };
  } finally {
    clearTimeout(timer);
  }
}

/** Parses a page, or a part of one, with its times in the visitor's time zone. */
function parseHtml(html) {
  const parsed = new DOMParser().parseFromString(html, "text/html");
  showLocalTimes(parsed);
  return parsed;
}

/**
 * Keeps something on the page up to date, and pauses while the tab is hidden.
 * `load()` makes the request. `show(reply)` shows it, and returns the milliseconds until the next request,
 * or nothing to stop.
 */
class Poller {
  static RETRY_MS = 5000; // The usual wait after a request has failed.
  #load;
  #show;
  #latest;
  #timer;

  constructor({ load, show }) {
    this.#load = load;
    this.#show = show;
  }

  /** Polls now. Resolves once a reply no older than this call has been shown. */
  refresh() {
    clearTimeout(this.#timer);
    const poll = this.#load().then((reply) => {
      // Replies can arrive out of order, so only the latest request's is shown.
      if (poll !== this.#latest) return this.#latest;
      const wait = this.#show(reply);
      if (wait) this.refreshIn(wait);
    });
    return (this.#latest = poll);
  }

  refreshIn(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#refreshIfVisible, ms);
  }

  stop() {
    clearTimeout(this.#timer);
    document.removeEventListener("visibilitychange", this.#refreshIfVisible);
    this.#latest = undefined;
  }

  #refreshIfVisible = () => {
    if (document.hidden) document.addEventListener("visibilitychange", this.#refreshIfVisible, { once: true });
    else this.refresh();
  };
}
