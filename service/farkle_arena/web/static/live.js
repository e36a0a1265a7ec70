"use strict";
// Keeps a tournament's page current by editing it in place, so scrolling, focus and selection stay.
const POLL_MS = 1500;
const LONGEST_WAIT_MS = 6000;
const GIVE_UP_MS = 15000;
const main = document.querySelector("main");
const connection = document.getElementById("connection");
let shownTag = null;
let wait = POLL_MS;

function copyAttributes(node, wanted) {
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
}

function patch(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  copyAttributes(node, wanted);
  // A child with an id is followed to its new place. The others are reused in their order.
  const spare = new Map();
  const kind = (child) => `${child.nodeName}#${child.id ?? ""}`;
  for (const child of node.childNodes) {
    if (!spare.has(kind(child))) spare.set(kind(child), []);
    spare.get(kind(child)).push(child);
  }
  const children = [...wanted.childNodes].map((child) => {
    const old = spare.get(kind(child))?.shift();
    if (old) patch(old, child);
    return old ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  let next = node.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  // Its words are for readers without scripts.
  for (const hint of page.querySelectorAll("noscript")) hint.replaceChildren();
  showLocalTimes(page);
  // Moving an element drops its focus and rewinds its scrolling.
  const focused = document.activeElement;
  const scrolled = [...main.querySelectorAll(".scroll")].map((box) => [box, box.scrollLeft]);
  document.body.className = page.body.className;
  patch(main, page.querySelector("main"));
  for (const [box, left] of scrolled) if (box.scrollLeft !== left) box.scrollLeft = left;
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

function say(text) {
  if (connection.textContent !== text) connection.textContent = text;
}

async function refresh() {
  const reply = await fetch(location.pathname, { cache: "no-cache", signal: AbortSignal.timeout(GIVE_UP_MS) });
  if (reply.status === 404) {
    delete main.dataset.live;
    return say("This tournament has been deleted. These were its last results.");
  }
  if (!reply.ok) throw new Error(`Status ${reply.status}`);
  const tag = reply.headers.get("ETag");
  const html = await reply.text();
  if (!tag || tag !== shownTag) show(html);
  shownTag = tag;
  say("");
}

async function poll() {
  try {
    if (!document.hidden) await refresh();
    wait = POLL_MS;
  } catch {
    say("The arena is not answering, so these results may be old. Trying again…");
    wait = Math.min(wait * 1.5, LONGEST_WAIT_MS);
  }
  pollLater();
}

function pollLater() {
  if ("live" in main.dataset) setTimeout(poll, wait);
}

pollLater();
