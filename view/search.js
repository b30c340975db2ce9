// Finds ops in the graph by their label, line, tile, time or slot.
"use strict";

(() => {
  const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const count = /** @type {HTMLOutputElement} */ (document.getElementById("matches"));
  const nodes = /** @type {SVGElement[]} */ ([...document.querySelectorAll("#graph .node")]);

  /**
   * Makes `T=12` the same as `t = 12`.
   * @param {string} text
   */
  const plain = (text) => text.toLowerCase().replace(/\s+/g, " ").replace(/ ?([=,]) ?/g, "$1").trim();

  /** @type {SVGElement[]} */
  let found = [];
  let current = 0;
  /** @param {number} index */
  function visit(index) {
    current = found.length && (index + found.length) % found.length;
    for (const node of nodes) node.classList.toggle("current", node === found[current]);
    count.value = found.length ? `${current + 1} of ${found.length}` : box.value && "none";
    const reveal = new CustomEvent("reveal", { bubbles: true, detail: { readable: true } });
    if (found.length) found[current].dispatchEvent(reveal);
  }

  box.addEventListener("input", () => {
    const wanted = plain(box.value);
    // A word may be a part of a longer one, but a number may not.
    const literal = wanted.replace(/[^\w\s]/g, "\\$&");
    const pattern = new RegExp(literal.replace(/^\d/, "(^|\\D)$&").replace(/\d$/, "$&(?!\\d)"));
    /** @param {SVGElement} node */
    const matches = (node) =>
      wanted !== "" && [node.dataset.about, node.textContent].some((text) => pattern.test(plain(text || "")));
    found = nodes.filter((node) => node.classList.toggle("found", matches(node)));
    visit(0);
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter") visit(current + (event.shiftKey ? -1 : 1));
  });
})();
