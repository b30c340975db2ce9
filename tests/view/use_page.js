// Uses the page of fir.mapped.mlir as a person would, and leaves what it saw in the title.
"use strict";

addEventListener("load", async () => {
  /** @param {string} selector */
  const all = (selector) => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);
  /** @param {string} selector */
  const visible = (selector) =>
    all(selector).filter((part) => getComputedStyle(part).visibility === "visible");
  const ops = () => visible(".card text:not(.small)").map((name) => name.textContent).sort().join(" ");
  /**
   * @param {Element} part
   * @param {string} type
   */
  const send = (part, type) => part.dispatchEvent(new Event(type, { bubbles: true }));
  const [slider, about, play] = all("#slot").concat(all("#about"), all("#play"));
  const seen = [`slot 0: ${ops()}`];

  slider.value = "1";
  send(slider, "input");
  seen.push(`slot 1: ${ops()}`, `graph ops now: ${all(".node.now").length}`);

  const mul = all(".node").filter((node) => (node.textContent || "").includes("mul"))[0];
  send(mul, "mouseover");
  seen.push(`pointing: ${about.textContent}`, `lit routes: ${all(".route.lit").length}`);
  seen.push(`lit edges: ${all(".edge.lit").length}`, `ringed tiles: ${visible(".lit > .ring").length}`);
  send(all("#graph .picture")[0], "mouseleave");
  seen.push(`lit after leaving: ${all(".lit").length}`);

  send(all('.op[data-about^="icmp"] .cell')[0], "click");
  send(all("#array .picture")[0], "mouseleave");
  seen.push(`slot after click: ${slider.value}`, `kept: ${all(".node.lit text")[0].textContent}`);
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
  seen.push(`lit after escape: ${all(".lit").length}`);

  const width = () => all("#graph svg")[0].getBoundingClientRect().width;
  all("#graph .fit")[0].click();
  const fitted = width();
  all("#graph .larger")[0].click();
  seen.push(`zoom: ${(width() / fitted).toFixed(1)}`);
  all("#search")[0].value = "Load";
  send(all("#search")[0], "input");
  all("#search")[0].dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  seen.push(`found: ${all(".node.found").length}, at ${all("#matches")[0].value}`);

  play.click();
  await new Promise((resolve) => setTimeout(resolve, 2000));
  play.click();
  await new Promise((resolve) => setTimeout(resolve, 2000));
  seen.push(`slot after playing: ${slider.value}`);
  seen.push(`heading: ${all("h1")[0].textContent}`, `images: ${all("img").length}`);
  all("title")[0].textContent = `|${seen.join("|")}|`;
});
