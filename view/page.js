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
  const placed = new Map(all("#array .op").map((op) => [op.dataset.op, op]));
  const routes = new Map(all(".route").map(({ dataset }) => [`${dataset.from} ${dataset.to}`, dataset]));

  // Graphviz passes on only ids, so the graph gets the array's attributes here.
  for (const title of all("#graph title")) title.remove();
  for (const node of all("#graph .node")) {
    const op = node.id.slice(1);
    const link = node.querySelector("a");
    const about = link ? link.getAttribute("xlink:title") : node.textContent;
    const onArray = placed.get(op);
    Object.assign(node.dataset, { op, about }, onArray && { ...onArray.dataset });
    if (onArray && node.classList.contains("limit")) onArray.classList.add("limit");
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

  /** @type {SVGElement | null} */
  let kept = null;
  /** @type {SVGElement | null | undefined} */
  let shown;

  /**
   * Lights an op with its routes, or one route, in both pictures.
   * @param {SVGElement | null} chosen
   */
  function light(chosen) {
    // Raising the route under the pointer sends its events again.
    if (chosen === shown) return;
    shown = chosen;
    const { op, from, to, about } = chosen ? chosen.dataset : /** @type {DOMStringMap} */ ({});
    const ends = new Set();
    for (const { dataset, classList } of all("[data-from]")) {
      const lit = op ? [dataset.from, dataset.to].includes(op) : dataset.from === from && dataset.to === to;
      if (classList.toggle("lit", lit)) ends.add(dataset.from).add(dataset.to);
    }
    for (const { dataset, classList } of all("[data-op]")) {
      classList.toggle("lit", dataset.op === op);
      classList.toggle("pointed", dataset.op === op && chosen !== kept);
      classList.toggle("near", dataset.op !== op && ends.has(dataset.op));
    }
    // Routes share links, and SVG paints the last one on top.
    for (const route of all(".route.lit")) /** @type {Element} */ (route.parentElement).append(route);
    input("about").textContent = about || HINT;
  }

  /** @type {(event: Event) => SVGElement | null} */
  const target = (event) => /** @type {Element} */ (event.target).closest("[data-op], [data-from]");

  /** @param {SVGElement | null} chosen */
  function keep(chosen, slot = chosen && (chosen.dataset.slot || chosen.dataset.firstSlot)) {
    kept = chosen;
    shown = undefined;
    if (slot) showSlot(Number(slot));
    light(kept);
    for (const picture of all(".picture")) {
      const part = picture.querySelector(".op.lit, .node.lit") || picture.querySelector(".lit");
      if (part) part.dispatchEvent(new Event("reveal", { bubbles: true }));
    }
  }

  for (const picture of all(".picture")) {
    picture.addEventListener("mouseover", (event) => light(target(event) || kept));
    picture.addEventListener("mouseleave", () => light(kept));
    picture.addEventListener("click", (event) =>
      keep(target(event), /** @type {SVGElement} */ (event.target).dataset.slot));
    // Only for the keyboard: a press of the mouse may be the start of a drag.
    picture.addEventListener("keyup", (event) => event.key === "Tab" && target(event) && keep(target(event)));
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
