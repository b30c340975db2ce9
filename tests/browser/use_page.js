// Uses the page of fir.mapped.mlir as a person would.
/* global person */
/// <reference path="person.js" />
"use strict";

person.report(async () => {
  const { all, send, type } = person;
  /** @param {string} selector */
  const visible = (selector) =>
    all(selector).filter((part) => getComputedStyle(part).visibility === "visible");
  const ops = () => visible(".card text:not(.small)").map((name) => name.textContent).sort().join(" ");
  const [[slider], [about], [play], [graph]] = ["#slot", "#about", "#play", "#graph .picture"].map(
    (selector) => all(selector));
  const seen = [`slot 0: ${ops()}`, person.unlitLinks()];

  type("#slot", "1");
  seen.push(`slot 1: ${ops()}`, `graph ops now: ${all(".node.now").length}`);

  const mul = all(".node").filter((node) => (node.textContent || "").includes("mul"))[0];
  send(mul, "mouseover");
  seen.push(`pointing: ${about.textContent}`, `lit routes: ${all(".route.lit").length}`);
  seen.push(`lit edges: ${all(".edge.lit").length}`, `ringed tiles: ${visible(".lit > .ring").length}`);
  const outlined = visible(".card rect").filter((card) => getComputedStyle(card).strokeWidth === "2.5px");
  seen.push(`outlined: ${outlined.map((card) => (card.nextElementSibling || card).textContent)}`);
  send(graph, "mouseleave");
  seen.push(`lit after leaving: ${all(".lit").length}`);

  send(all('.op[data-about^="icmp"] .cell')[0], "click");
  send(all("#array .picture")[0], "mouseleave");
  seen.push(`slot after click: ${slider.value}`, `kept: ${all(".node.lit text")[0].textContent}`);
  send(graph, "mousedown", { buttons: 1 });
  send(graph, "mousemove", { buttons: 1, movementX: 30 });
  send(graph, "click");
  seen.push(`kept after dragging: ${all(".node.lit").length}`);
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
  seen.push(`lit after escape: ${all(".lit").length}`);

  send(all(`.edge[data-from="${mul.dataset.op}"] path`)[0], "click");
  seen.push(`slot of the route from mul: ${slider.value}`);

  for (const picture of ["#graph", "#array"]) {
    const width = () => all(`${picture} svg`)[0].getBoundingClientRect().width;
    all(`${picture} .fit`)[0].click();
    const fitted = width();
    all(`${picture} .larger`)[0].click();
    seen.push(`zoom of ${picture}: ${(width() / fitted).toFixed(1)}`);
  }

  for (const wanted of ["t = 5", "T=5", "line 2", "line 21", "(3, 1)", "Load"]) {
    type("#search", wanted);
    seen.push(`${wanted}: ${all(".node.found").length}`);
  }
  all("#search")[0].dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  const [first, second] = all(".node.found path").map((shape) => getComputedStyle(shape).fill);
  seen.push(`at ${all("#matches")[0].value}: ${first}, ${second}`);

  type("#slot", "3");
  play.click();
  await new Promise((resolve) => setTimeout(resolve, 2000));
  play.click();
  await new Promise((resolve) => setTimeout(resolve, 2000));
  seen.push(`slot after playing: ${slider.value}`);
  seen.push(`heading: ${all("h1")[0].textContent}`, `images: ${all("img").length}`);
  return seen;
});
