// Shows the step that is chosen in the list.
"use strict";

(() => {
  const list = /** @type {HTMLSelectElement} */ (document.getElementById("steps"));
  const steps = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".step")]);

  /** @param {number} index */
  function show(index) {
    list.selectedIndex = Math.min(Math.max(index, 0), steps.length - 1);
    steps.forEach((step, i) => step.classList.toggle("shown", i === list.selectedIndex));
  }

  for (const step of steps) list.add(new Option(step.dataset.label));
  list.addEventListener("change", () => show(list.selectedIndex));
  for (const button of document.querySelectorAll("nav button")) {
    button.addEventListener("click", () => show(list.selectedIndex + (button.id === "next" ? 1 : -1)));
  }
  show(0);
})();
