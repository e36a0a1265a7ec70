// <server-part src="…"> is a piece of a page that the server renders again for this visitor's token.
//   class="whole"     it is the whole page, and stays hidden until it has been fetched
//   follows="a b.c"   it is in a form, and is rendered from those fields instead
//   stage="…"         it is fetched again when this value changes, as when a tournament starts
//   data-every="MS"   on an element directly inside it: poll at this interval
// The document hears "part:updated" each time that a part has been fetched.
import { wordProblemsIn } from "./errors.js";
import { prepare, valueAt, valuesOf } from "./fields.js";
import { authorization, keptToken } from "./token.js";

const TYPING_PAUSE_MS = 250;

function initialise(root) {
  for (const form of root.querySelectorAll("form[data-name]")) prepare(form);
  wordProblemsIn(root);
  for (const place of root.querySelectorAll("[data-token]")) place.textContent = keptToken();
}

class ServerPart extends HTMLElement {
  static observedAttributes = ["stage"];
  #poller = new Poller({ load: () => this.#load(), show: (reply) => this.#show(reply) });
  #started = false;

  // A patch that moves the part disconnects it and connects it again, so both callbacks wait for the patch to end.
  connectedCallback() {
    if (!this.#started) queueMicrotask(() => this.#start());
    this.#started = true;
  }

  disconnectedCallback() {
    queueMicrotask(() => this.isConnected || this.#poller.stop());
  }

  attributeChangedCallback() {
    if (this.#started) this.refresh();
  }

  refresh() {
    return this.#poller.refresh();
  }

  get #isWholePage() {
    return this.classList.contains("whole");
  }

  #start() {
    if (this.hasAttribute("follows")) {
      this.closest("form").addEventListener("input", () => this.#poller.refreshIn(TYPING_PAUSE_MS));
    }
    // The page was first rendered for a visitor with no token, so such a visitor needs no second rendering.
    if (this.#isWholePage && !keptToken()) this.classList.add("ready");
    else this.refresh();
  }

  #load() {
    const src = this.getAttribute("src");
    if (!this.hasAttribute("follows")) return request(src, { headers: authorization(keptToken()), cache: "no-store" });
    const values = valuesOf(this.closest("form"));
    const followed = this.getAttribute("follows").split(" ").map((path) => [path, valueAt(values, path)]);
    return request(src, { method: "POST", body: JSON.stringify(Object.fromEntries(followed)) });
  }

  #show(reply) {
    const fresh = reply.ok && parseHtml(reply.text).querySelector("server-part > div");
    if (fresh) {
      patch(this.firstElementChild, fresh);
      initialise(this);
    } else if (reply.status === 404) {
      this.firstElementChild.replaceChildren();
      if (this.#isWholePage) return location.reload();
    }
    this.dispatchEvent(new Event("part:updated", { bubbles: true }));
    const failed = !fresh && reply.status !== 404;
    if (this.#isWholePage) this.#reveal(failed);
    const every = this.querySelector(":scope > div > [data-every]")?.dataset.every;
    return Number(every) || (failed && Poller.RETRY_MS);
  }

  #reveal(failed) {
    this.classList.toggle("failed", failed);
    if (this.classList.contains("ready")) return;
    this.classList.add("ready");
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
}

export function startParts() {
  initialise(document);
  customElements.define("server-part", ServerPart);
}

export function refreshParts() {
  document.dispatchEvent(new Event("live:refresh"));
  return Promise.all([...document.querySelectorAll("server-part:not([follows])")].map((part) => part.refresh()));
}
