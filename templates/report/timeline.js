// The timeline's state, and redrawing when it changes.

const byId = (id) => document.getElementById(id);
const FIRST_SCALE = 30; // Pixels a cycle: room for a mnemonic.

// The cursor is a row, a time and the cell there. Over the registers it has only a time.
const state = { view: new View(byId("pipes")), track: null, layout: null, picked: null, cursor: null };
let redrawDue = false;

function showTrack(index) {
  const { view } = state;
  const track = loadTrack(index);
  Object.assign(state, { track, layout: layOut(track), picked: null, cursor: null });
  // Long code opens a third of the way in, past its prologue.
  const span = view.width / FIRST_SCALE;
  view.total = track.cycles;
  view.show(track.cycles > 8 * span ? Math.round(track.cycles / 3) : 0, span);

  byId("track").value = index;
  byId("legend").replaceChildren(...legendEntries(track, pick));
  showOnly("track", index);
  for (const link of document.querySelectorAll("[data-show]")) {
    link.setAttribute("aria-current", Number(link.dataset.show) === index);
  }
  redraw();
}

function showOnly(kind, index) {
  for (const part of document.querySelectorAll(`[data-${kind}]`)) {
    part.hidden = Number(part.dataset[kind]) !== index;
  }
}

function pick(purpose, pressed) {
  state.picked = state.picked === purpose ? null : purpose;
  for (const button of byId("legend").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", state.picked !== null && button === pressed);
  }
  redraw();
}

function moveCursor(row, time) {
  const inside = clamp(time, 0, state.track.cycles - 1e-6);
  const cell = row < 0 ? null : cellAt(state.track.rows[row], inside);
  state.cursor = { row, cell, time: inside };
  byId("tip").replaceChildren(...describe(state.track, state.cursor));
  redraw();
}

function dropCursor() {
  state.cursor = null;
  redraw();
}

function redraw() {
  if (redrawDue) return;
  redrawDue = true;
  requestAnimationFrame(() => {
    redrawDue = false;
    const { view } = state;
    paintOverview(byId("overview"), state);
    paintTimeline(byId("pipes"), state);
    const [first, last, total] = [view.start, view.end, view.total].map(Math.round).map(number);
    byId("range").textContent = `Cycles ${first} to ${last} of ${total}`;
    placeTip();
  });
}

// Below the pipes, so that it hides none; or above the row, if the window ends too soon.
function placeTip() {
  const { cursor, view, layout } = state;
  const tip = byId("tip");
  tip.hidden = !cursor || cursor.time < view.start || cursor.time > view.end;
  if (tip.hidden) return;
  const canvas = byId("pipes").getBoundingClientRect();
  const row = layout.rows[cursor.row] ?? layout.pressure;
  const left = Math.min(canvas.left + view.x(cursor.time) + 12, canvas.right - tip.offsetWidth);
  const last = layout.rows.at(-1);
  const below = canvas.top + Math.max(row.top + row.height, last.top + last.height) + 6;
  const fits = below + tip.offsetHeight <= window.innerHeight;
  const top = fits ? below : canvas.top + row.top - tip.offsetHeight - 8;
  tip.style.left = `${window.scrollX + Math.max(left, 4)}px`;
  tip.style.top = `${window.scrollY + top}px`;
}
