// Mouse, touch and keyboard.

const ZOOM_STEP = 2;
const pointers = new Map(); // The x of each one that is down on the timeline.

function zoom(factor, anchor) {
  state.view.zoom(factor, anchor);
  redraw();
}

function pan(cycles) {
  state.view.show(state.view.start + cycles);
  redraw();
}

function hover({ offsetX: x, offsetY: y }) {
  const covers = ({ top, height }) => y >= top - 1 && y <= top + height + 1;
  const row = state.layout.rows.findIndex(covers);
  if (x < GUTTER || (row < 0 && !covers(state.layout.pressure))) dropCursor();
  else moveCursor(row, state.view.time(x));
}

function drag({ pointerId, offsetX: x }) {
  const before = pointers.get(pointerId);
  const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
  pointers.set(pointerId, x);
  if (other === undefined) {
    pan((before - x) / state.view.scale);
  } else {
    const [was, is] = [before, x].map((at) => Math.max(Math.abs(at - other), 10));
    zoom(is / was, state.view.time(other));
  }
}

// A plain wheel is left to scroll the page.
function wheel(event) {
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  if (event.ctrlKey || event.metaKey) {
    const anchor = state.view.time(Math.max(event.offsetX, GUTTER));
    zoom(Math.exp(-clamp(event.deltaY * pixels, -60, 60) / 120), anchor);
  } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    pan(((event.deltaX || event.deltaY) * pixels) / state.view.scale);
  } else {
    return;
  }
  event.preventDefault();
  hover(event);
}

// The first key press puts the cursor on the busiest pipe.
function step(rows, timeAfter) {
  const { track, view, cursor } = state;
  if (cursor?.cell) {
    moveCursor(clamp(cursor.row + rows, 0, track.rows.length - 1), timeAfter(cursor));
  } else {
    const loads = track.rows.map((row, index) => (index ? row.busy : -1));
    moveCursor(loads.indexOf(Math.max(...loads)), Math.ceil(view.start) + 0.5);
  }
  view.reveal(state.cursor.cell);
}

function leap(time) {
  step(0, () => time);
  moveCursor(state.cursor.row, time);
  state.view.reveal(state.cursor.cell);
}

const NUDGE = 0.01; // Less than one dispatch slot.
const zoomAtCursor = (factor) => zoom(factor, state.cursor?.time);
const KEYS = new Map(Object.entries({
  ArrowLeft: () => step(0, ({ cell }) => cell.start - NUDGE),
  ArrowRight: () => step(0, ({ cell }) => cell.end + NUDGE),
  ArrowUp: () => step(-1, ({ time }) => time),
  ArrowDown: () => step(1, ({ time }) => time),
  PageUp: () => leap((state.cursor?.time ?? state.view.start) - state.view.span),
  PageDown: () => leap((state.cursor?.time ?? state.view.start) + state.view.span),
  Home: () => leap(0),
  End: () => leap(Infinity),
  Escape: dropCursor,
  "+": () => zoomAtCursor(ZOOM_STEP),
  "=": () => zoomAtCursor(ZOOM_STEP),
  "-": () => zoomAtCursor(1 / ZOOM_STEP),
  0: () => zoom(1 / state.view.total),
}));

function centreOn({ offsetX: x }) {
  const { view } = state;
  view.show(((x - GUTTER) / view.width) * view.total - view.span / 2);
  dropCursor();
}

function listen(id, handlers) {
  for (const [type, handler] of Object.entries(handlers)) {
    byId(id)?.addEventListener(type, handler, { passive: false });
  }
}

listen("pipes", {
  pointerdown(event) {
    event.target.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.offsetX);
    hover(event);
  },
  pointermove: (event) => (pointers.has(event.pointerId) ? drag(event) : hover(event)),
  pointerup: (event) => pointers.delete(event.pointerId),
  pointercancel: (event) => pointers.delete(event.pointerId),
  // A finger leaves as it lifts, and what it touched should stay readable.
  pointerleave: (event) => event.pointerType !== "touch" && dropCursor(),
  blur: dropCursor,
  dblclick: (event) => zoom(ZOOM_STEP, state.view.time(Math.max(event.offsetX, GUTTER))),
  wheel,
  keydown(event) {
    if (!KEYS.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS.get(event.key)();
  },
});
listen("overview", {
  pointerdown(event) {
    event.target.setPointerCapture(event.pointerId);
    centreOn(event);
  },
  pointermove: (event) => event.target.hasPointerCapture(event.pointerId) && centreOn(event),
});
listen("zoom-in", { click: () => zoom(ZOOM_STEP) });
listen("zoom-out", { click: () => zoom(1 / ZOOM_STEP) });
listen("zoom-all", { click: KEYS.get("0") });
listen("track", { change: ({ target }) => showTrack(Number(target.value)) });
listen("instance", { change: ({ target }) => showOnly("instance", Number(target.value)) });
listen("bounds", {
  click({ target }) {
    if (target.dataset.show === undefined) return;
    showTrack(Number(target.dataset.show));
    byId("timeline").scrollIntoView();
    byId("pipes").focus({ preventScroll: true });
  },
});
window.addEventListener("resize", redraw);
window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

showTrack(Number(byId("track").value));
