// <server-part src="…"> is a piece of a page that the server renders again for this visitor's token.
//   follows="a b.c"   it is in a form, and is rendered from those fields instead
//   data-every="MS"   on anything directly in it: the server asks to have it fetched again
// The document hears "part:updated" each time that a part has been fetched.
import { wordProblemsIn } from "./errors.js";
import { prepare, valueAt, valuesOf } from "./fields.js";
import { authorization, keptToken } from "./token.js";

const GIVE_UP_MS = 15_000;
const TYPING_PAUSE_MS = 250;

export function bringToLife(root) {
  for (const form of root.querySelectorAll("form[data-name]")) prepare(form);
  wordProblemsIn(root);
  for (const place of root.querySelectorAll("[data-token]")) place.textContent = keptToken();
}

class ServerPart extends HTMLElement {
  #fetches = 0;
  #latest;
  #timer;

  connectedCallback() {
    // A patch that moves the part connects it again.
    if (!this.#latest) this.#latest = Promise.resolve().then(() => this.#begin());
  }

  #begin() {
    if (this.hasAttribute("follows")) this.closest("form").addEventListener("input", () => this.#later(TYPING_PAUSE_MS));
    // A whole page came as it is for a visitor with no token.
    if (this.classList.contains("whole") && !keptToken()) this.classList.add("ready");
    else this.refresh();
  }

  // Resolves once the part shows something no older than this call, or has failed to.
  async refresh() {
    let awaited = (this.#latest = this.#fetch(++this.#fetches));
    for (await awaited; awaited !== this.#latest; await awaited) awaited = this.#latest;
  }

  #later(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.isConnected && (document.hidden ? this.#later(ms) : this.refresh()), ms);
  }

  #request() {
    if (!this.hasAttribute("follows")) return { headers: authorization(keptToken()) };
    const values = valuesOf(this.closest("form"));
    const followed = this.getAttribute("follows").split(" ").map((path) => [path, valueAt(values, path)]);
    return { method: "POST", body: JSON.stringify(Object.fromEntries(followed)) };
  }

  async #fetch(number) {
    const request = { ...this.#request(), cache: "no-store", signal: timeoutSignal(GIVE_UP_MS) };
    const reply = await fetch(this.getAttribute("src"), request).catch(() => null);
    const html = reply?.ok ? await reply.text().catch(() => null) : null;
    if (number !== this.#fetches) return;
    const wanted = html && new DOMParser().parseFromString(html, "text/html").querySelector("server-part > div");
    if (wanted) {
      showLocalTimes(wanted);
      patch(this.firstElementChild, wanted);
      bringToLife(this);
    } else if (reply?.status === 404) {
      this.firstElementChild.replaceChildren();
      if (this.classList.contains("whole")) return location.reload();
    }
    this.dispatchEvent(new Event("part:updated", { bubbles: true }));
    const failed = !wanted && reply?.status !== 404;
    if (this.classList.contains("whole")) this.#settle(failed);
    const every = this.querySelector(":scope > div > [data-every]")?.dataset.every;
    if (every || failed) this.#later(Number(every ?? 5000));
  }

  #settle(failed) {
    this.classList.toggle("failed", failed);
    if (this.classList.contains("ready")) return;
    this.classList.add("ready");
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
}

export function startParts() {
  bringToLife(document);
  customElements.define("server-part", ServerPart);
}

export function refreshParts() {
  document.dispatchEvent(new Event("live:refresh"));
  return Promise.all([...document.querySelectorAll("server-part:not([follows])")].map((part) => part.refresh()));
}
