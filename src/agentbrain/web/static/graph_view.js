// Panning and zooming. The viewport scrolls by itself, which serves touch, the wheel and the keyboard's focus.
const STEP = 1.2;
const LEAST = 0.3;
const MOST = 2;
const DRAG_PIXELS = 4;

export function panAndZoom(viewport, sheet, buttons) {
  let scale = 1;

  // The point of the viewport at (x, y) stays where it is.
  const zoomTo = (wanted, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) => {
    const ratio = Math.min(MOST, Math.max(LEAST, wanted)) / scale;
    const [left, top] = [(viewport.scrollLeft + x) * ratio - x, (viewport.scrollTop + y) * ratio - y];
    sheet.style.zoom = scale *= ratio;
    viewport.scrollTo(left, top);
  };
  const fit = () => {
    const [width, height] = [sheet.style.width, sheet.style.height].map(parseFloat);
    zoomTo(Math.min(1, (viewport.offsetWidth - 1) / width, (viewport.offsetHeight - 1) / height));
  };
  const ways = { in: () => zoomTo(scale * STEP), out: () => zoomTo(scale / STEP), fit };

  buttons.addEventListener("click", ({ target }) => ways[target.dataset.zoom]?.());
  viewport.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (!ctrlKey && !metaKey) ways[{ "+": "in", "=": "in", "-": "out", 0: "fit" }[key]]?.();
  });
  // A pinch on a touchpad also arrives as this.
  viewport.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    zoomTo(scale * Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
  }, { passive: false });
  dragToPan(viewport);
}

function dragToPan(viewport) {
  let start;
  viewport.addEventListener("pointerdown", ({ pointerType, target, clientX, clientY, offsetX, offsetY }) => {
    const isOnScrollbar = target === viewport && (offsetX >= viewport.clientWidth || offsetY >= viewport.clientHeight);
    start = pointerType === "mouse" && !isOnScrollbar && { clientX, clientY, left: viewport.scrollLeft, top: viewport.scrollTop };
  });
  viewport.addEventListener("pointermove", ({ buttons, clientX, clientY, pointerId }) => {
    if (!start || buttons !== 1) return;
    const [across, down] = [clientX - start.clientX, clientY - start.clientY];
    if (Math.hypot(across, down) < DRAG_PIXELS && !viewport.hasPointerCapture(pointerId)) return;
    // With the pointer captured, letting go over a node does not follow its link.
    viewport.setPointerCapture(pointerId);
    viewport.classList.add("panning");
    viewport.scrollTo(start.left - across, start.top - down);
  });
  viewport.addEventListener("lostpointercapture", () => viewport.classList.remove("panning"));
}
