// Zooms, drags and searches the graph.
"use strict";

(() => {
  const ZOOM_STEP = 1.3;
  const READABLE = 0.6; // of the full size
  const frame = /** @type {HTMLElement} */ (document.querySelector("#graph .picture"));
  const drawing = frame.querySelector("svg");
  if (!drawing) return;
  const { style } = drawing;
  const full = { width: drawing.width.baseVal.value, height: drawing.height.baseVal.value };
  /** @param {string} id */
  const control = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  let scale = 1;

  /**
   * Keeps the point (x, y) of the frame where it is.
   * @param {number} wanted
   */
  function zoom(wanted, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    const factor = Math.min(Math.max(wanted, 0.02), 4) / scale;
    const [left, top] = [(frame.scrollLeft + x) * factor - x, (frame.scrollTop + y) * factor - y];
    scale *= factor;
    style.width = `${full.width * scale}px`;
    style.height = `${full.height * scale}px`;
    frame.scrollTo(left, top);
  }

  const fitting = () =>
    Math.min(1, (frame.clientWidth - 20) / full.width, (frame.clientHeight - 20) / full.height);
  /** @param {Element} part */
  const centre = (part) => part.scrollIntoView({ block: "center", inline: "center" });

  control("larger").addEventListener("click", () => zoom(scale * ZOOM_STEP));
  control("smaller").addEventListener("click", () => zoom(scale / ZOOM_STEP));
  control("fit").addEventListener("click", () => zoom(fitting()));
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoom(scale * ZOOM_STEP ** -Math.sign(event.deltaY), event.clientX - left, event.clientY - top);
  });
  frame.addEventListener("mousemove", (event) => {
    if (event.buttons === 1) frame.scrollBy(-event.movementX, -event.movementY);
  });

  const nodes = /** @type {SVGElement[]} */ ([...drawing.querySelectorAll(".node")]);
  /** @type {SVGElement[]} */
  let found = [];
  let visited = 0;
  function visitNext() {
    const count = found.length ? `${(visited % found.length) + 1} of ${found.length}` : "none";
    control("matches").value = control("search").value ? count : "";
    if (!found.length) return;
    zoom(Math.max(scale, READABLE));
    centre(found[visited++ % found.length]);
  }
  control("search").addEventListener("input", () => {
    const wanted = control("search").value.trim().toLowerCase();
    /** @param {SVGElement} node */
    const matches = (node) => wanted !== "" && String(node.dataset.about).toLowerCase().includes(wanted);
    found = nodes.filter((node) => node.classList.toggle("found", matches(node)));
    visited = 0;
    visitNext();
  });
  control("search").addEventListener("keydown", (event) => event.key === "Enter" && visitNext());

  // A large graph opens where its II is decided, at a size that can be read.
  zoom(Math.max(fitting(), READABLE));
  const start = drawing.querySelector(".limit, .cluster, .node");
  if (start && scale > fitting()) centre(start);
})();
