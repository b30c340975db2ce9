// Zooms and drags each picture. The event `reveal` on a part of one brings that part into sight.
"use strict";

for (const section of document.querySelectorAll("#array, #graph")) {
  const ZOOM_STEP = 1.3;
  const READABLE_PX = 9.5; // for the names of ops
  const DRAG_PX = 4; // a press that moves less is a click
  const frame = /** @type {HTMLElement} */ (section.querySelector(".picture"));
  const drawing = frame.querySelector("svg");
  const name = section.querySelector(".card text, .node text");
  if (!drawing || !name) continue;
  const { style } = drawing;
  const full = { width: drawing.width.baseVal.value, height: drawing.height.baseVal.value };
  const namePx = parseFloat(getComputedStyle(name).fontSize) * full.width / drawing.viewBox.baseVal.width;
  const readable = READABLE_PX / namePx;
  let scale = 1;

  /**
   * Keeps the point (x, y) of the frame where it is.
   * @param {number} wanted
   */
  const zoom = (wanted, x = frame.clientWidth / 2, y = frame.clientHeight / 2) => {
    const factor = Math.min(Math.max(wanted, 0.02), 4) / scale;
    const [left, top] = [(frame.scrollLeft + x) * factor - x, (frame.scrollTop + y) * factor - y];
    scale *= factor;
    style.width = `${full.width * scale}px`;
    style.height = `${full.height * scale}px`;
    frame.scrollTo(left, top);
  };
  const fitting = () =>
    Math.min(1, (frame.offsetWidth - 20) / full.width, (frame.offsetHeight - 20) / full.height);

  /**
   * Centres the parts, or the first few if they do not fit together. Unlike scrollIntoView, this
   * leaves the page, and one that holds it, where they are.
   * @param {Element[]} parts
   */
  const centre = (parts) => {
    const room = frame.getBoundingClientRect();
    const boxes = parts.map((part) => part.getBoundingClientRect());
    const left = Math.min(...boxes.map((box) => box.left));
    const right = Math.max(...boxes.map((box) => box.right));
    const top = Math.min(...boxes.map((box) => box.top));
    const bottom = Math.max(...boxes.map((box) => box.bottom));
    if (parts.length > 1 && (right - left > room.width || bottom - top > room.height)) {
      centre(parts.slice(0, Math.ceil(parts.length / 2)));
    } else {
      frame.scrollBy((left + right - room.left - room.right) / 2,
        (top + bottom - room.top - room.bottom) / 2);
    }
  };

  frame.addEventListener("reveal", (event) => {
    const part = /** @type {Element} */ (event.target);
    const resized = event instanceof CustomEvent && event.detail.readable && scale < readable;
    if (resized) zoom(readable);
    const [box, room] = [part.getBoundingClientRect(), frame.getBoundingClientRect()];
    const hidden = box.left < room.left || box.right > room.right || box.top < room.top ||
      box.bottom > room.bottom;
    // What the user has just clicked must stay under the pointer.
    if (resized || (hidden && !part.matches(":hover"))) centre([part]);
  });

  /** @type {(kind: string, wanted: () => number) => void} */
  const button = (kind, wanted) =>
    /** @type {Element} */ (section.querySelector(kind)).addEventListener("click", () => zoom(wanted()));
  button(".larger", () => scale * ZOOM_STEP);
  button(".smaller", () => scale / ZOOM_STEP);
  button(".fit", fitting);
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const { left, top } = frame.getBoundingClientRect();
    zoom(scale * ZOOM_STEP ** -Math.sign(event.deltaY), event.clientX - left, event.clientY - top);
  });

  let dragged = 0;
  frame.addEventListener("mousedown", () => (dragged = 0));
  frame.addEventListener("mousemove", (event) => {
    if (event.buttons !== 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    frame.scrollBy(-event.movementX, -event.movementY);
  });
  // A drag ends with a click, which must not change what is kept.
  section.addEventListener("click", (event) => {
    if (dragged > DRAG_PX && frame.contains(/** @type {Node} */ (event.target))) event.stopPropagation();
    dragged = 0;
  }, true);

  // A large picture opens where its II is decided, at a size that can be read.
  zoom(Math.max(fitting(), readable));
  const starts = [".limit", ".cluster", ".node, .op"].map((kind) => [...drawing.querySelectorAll(kind)]);
  centre(starts.filter((parts) => parts.length)[0]);
}
