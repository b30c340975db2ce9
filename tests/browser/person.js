// What a person does and sees on a page. A test's script gets it as `person`.
/* exported person */
"use strict";

const person = {
  /** @type {(selector: string, within?: ParentNode) => HTMLInputElement[]} */
  all: (selector, within = document) => [...within.querySelectorAll(selector)].map((part) =>
    /** @type {HTMLInputElement} */ (part)),

  /** @type {(part: Element, type: string, details?: MouseEventInit) => boolean} */
  send: (part, type, details) => part.dispatchEvent(new MouseEvent(type, { bubbles: true, ...details })),

  /** @type {(selector: string, text: string) => void} */
  type(selector, text) {
    const [box] = person.all(selector);
    box.value = text;
    person.send(box, "input");
  },

  /** @type {(part: Element, frame: Element) => boolean} */
  inSight(part, frame) {
    const [box, room] = [part.getBoundingClientRect(), frame.getBoundingClientRect()];
    return box.left >= room.left && box.right <= room.right && box.top >= room.top &&
      box.bottom <= room.bottom;
  },

  /**
   * The colour of whatever is painted on top, half way along a path.
   * @param {Element} part
   */
  colourOn(part) {
    const path = /** @type {SVGPathElement} */ (part);
    const middle = path.getPointAtLength(path.getTotalLength() / 2);
    const { x, y } = middle.matrixTransform(path.getScreenCTM() || undefined);
    const { stroke, opacity } = getComputedStyle(document.elementFromPoint(x, y) || document.body);
    return opacity === "1" ? stroke : "a blend";
  },

  /** Points at each route in turn, and counts the links that are not then drawn orange. */
  unlitLinks() {
    const orange = ["rgb(234, 122, 0)", "rgb(246, 196, 140)"];
    let [links, unlit] = [0, 0];
    person.all("#array .fit")[0].click();
    for (const route of person.all(".route")) {
      person.send(route, "mouseover");
      for (const hop of person.all("path", route)) {
        links += 1;
        if (!orange.includes(person.colourOn(hop))) unlit += 1;
      }
    }
    person.send(person.all("#array .picture")[0], "mouseleave");
    return links ? `unlit links: ${unlit}` : "no links";
  },

  /**
   * Leaves in the title what `look` saw, once the page has loaded.
   * @param {() => string[] | Promise<string[]>} look
   */
  report: (look) => addEventListener("load", async () => {
    person.all("title")[0].textContent = `|${(await look()).join("|")}|`;
  }),
};
