"use strict";
// `patch` edits a node in place until it reads as another. Focus, typed text and what the visitor opened all
// stay, and the children of an element with `data-keep` are left to the script that put them there.
function copyAttributes(node, wanted) {
  const isOurs = (name) => name !== "open" || !node.matches("details, dialog");
  for (const name of node.getAttributeNames().filter(isOurs)) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (isOurs(name) && node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
}

function patch(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  const kept = "keep" in node.dataset && "keep" in wanted.dataset;
  copyAttributes(node, wanted);
  if (kept) return;
  // A child with an id is followed to its new place. The others are reused in their order.
  const kind = (child) => `${child.nodeName}#${child.id ?? ""}`;
  const spare = new Map();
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
    // Moving an element drops its focus and ends its dialog, so the others go round the one in use.
    if (child === next || child.contains(document.activeElement)) next = child.nextSibling;
    else node.insertBefore(child, next);
  }
}
