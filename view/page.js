// Chooses the slot that the array shows, and links the array with the graph.
"use strict";

(() => {
  const STEP_MS = 800;
  const HINT = "Point at an op or a route to follow it; click to keep it.";

  /** @param {string} id */
  const input = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  /** @param {string} selector */
  const all = (selector) => /** @type {SVGElement[]} */ ([...document.querySelectorAll(selector)]);

  const slider = input("slot");
  const slots = Number(slider.max) + 1;
  const placed = new Map(all("#array .op").map((op) => [op.dataset.op, op.dataset]));
  const routes = new Map(all(".route").map(({ dataset }) => [`${dataset.from} ${dataset.to}`, dataset]));

  // Graphviz passes on only ids, so the graph gets the array's attributes here.
  for (const title of all("#graph title")) title.remove();
  for (const node of all("#graph .node")) {
    const op = node.id.slice(1);
    const link = node.querySelector("a");
    const about = link ? link.getAttribute("xlink:title") : node.textContent;
    Object.assign(node.dataset, { op, about }, { ...placed.get(op) });
  }
  for (const edge of all("#graph .edge")) {
    const [from, to] = edge.id.slice(1).split("_");
    Object.assign(edge.dataset, { from, to }, { ...routes.get(`${from} ${to}`) });
  }

  /** @param {number} slot */
  function showSlot(slot) {
    slider.value = String(slot);
    input("slot-name").value = `slot ${slot} (II ${slots})`;
    for (const part of all("[data-slot]")) part.classList.toggle("now", part.dataset.slot === slider.value);
  }

  /**
   * Lights an op with its routes, or one route, in both pictures.
   * @param {SVGElement | null} chosen
   */
  function light(chosen) {
    const { op, from, to, about } = chosen ? chosen.dataset : /** @type {DOMStringMap} */ ({});
    const ends = new Set();
    for (const { dataset, classList } of all("[data-from]")) {
      const lit = op ? [dataset.from, dataset.to].includes(op) : dataset.from === from && dataset.to === to;
      if (classList.toggle("lit", lit)) ends.add(dataset.from).add(dataset.to);
    }
    for (const { dataset, classList } of all("[data-op]")) {
      classList.toggle("lit", dataset.op === op);
      classList.toggle("near", dataset.op !== op && ends.has(dataset.op));
    }
    input("about").textContent = about || HINT;
  }

  /** @type {SVGElement | null} */
  let kept = null;
  /** @type {(event: Event) => SVGElement | null} */
  const target = (event) => /** @type {Element} */ (event.target).closest("[data-op], [data-from]");
  /** @param {SVGElement | null} chosen */
  function keep(chosen) {
    kept = chosen;
    if (kept && kept.dataset.slot) showSlot(Number(kept.dataset.slot));
    light(kept);
    for (const node of all(".node.lit")) node.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  for (const picture of all(".picture")) {
    picture.addEventListener("mouseover", (event) => light(target(event) || kept));
    picture.addEventListener("mouseleave", () => light(kept));
    picture.addEventListener("click", (event) => keep(target(event)));
    picture.addEventListener("focusin", (event) => keep(target(event)));
  }
  document.addEventListener("keydown", (event) => event.key === "Escape" && keep(null));
  slider.addEventListener("input", () => showSlot(Number(slider.value)));

  let timer = 0;
  input("play").addEventListener("click", () => {
    clearInterval(timer);
    timer = timer ? 0 : setInterval(() => showSlot((Number(slider.value) + 1) % slots), STEP_MS);
    input("play").textContent = timer ? "Pause" : "Play";
  });
  input("play").disabled = slider.disabled = slots === 1;

  showSlot(0);
  light(null);
})();
