// Draws the rows of the table as points, and joins those that no other beats.
"use strict";

(() => {
  const [left, right, top, bottom] = [70, 720, 20, 460];
  const picture = /** @type {SVGElement} */ (document.querySelector("svg"));
  const rows = /** @type {HTMLTableRowElement[]} */ ([...document.querySelectorAll("tr[class]")]);

  /**
   * Covers the values with about five steps of 1, 2 or 5 times a power of ten.
   * @param {number[]} values
   * @param {number} from
   * @param {number} to
   */
  function axis(values, from, to) {
    const [low, high] = values.length === 0 ? [0, 1] : [Math.min(...values), Math.max(...values)];
    const rough = Math.max(high - low, high / 50, 1e-3) / 5;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => rough <= factor * power) || 10);
    const first = Math.max(0, Math.ceil(low / step - 1.2));
    const last = Math.floor(high / step + 1.2);
    /** @param {number} value */
    const place = (value) => from + ((to - from) * (value / step - first)) / (last - first);
    const multiples = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
    const ticks = multiples.map((value) => Number(value.toPrecision(10)));
    return { place, ticks };
  }

  /**
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   * @param {string | number | null} text
   * @param {Element} parent
   */
  function draw(tag, attributes, text = "", parent = picture) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    made.textContent = String(text);
    return parent.appendChild(made);
  }

  const [areas, measures] = [2, 3].map((column) => rows.map((row) => Number(row.cells[column].textContent)));
  const x = axis(areas, left, right);
  const y = axis(measures, bottom, top);
  for (const tick of x.ticks) {
    draw("path", { class: "grid", d: `M${x.place(tick)} ${top}V${bottom}` });
    draw("text", { x: x.place(tick), y: bottom + 18 }, tick);
  }
  for (const tick of y.ticks) {
    draw("path", { class: "grid", d: `M${left} ${y.place(tick)}H${right}` });
    draw("text", { x: left - 22, y: y.place(tick), dy: 4 }, tick);
  }
  const front = draw("path", { class: "front" });
  let corners = "";
  rows.forEach((row, i) => {
    const [cx, cy] = [x.place(areas[i]), y.place(measures[i])];
    if (row.className === "best") corners += corners ? `H${cx}V${cy}` : `M${cx} ${cy}`;
    draw("title", {}, row.cells[1].textContent, draw("circle", { class: row.className, cx, cy, r: 5 }));
    draw("text", { x: cx, y: cy, dx: 12, dy: -8 }, i + 1);
  });
  front.setAttribute("d", corners);
})();
