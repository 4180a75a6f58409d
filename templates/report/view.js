// Which cycles are shown, and where each row lies on the canvas.

const GUTTER = 100; // Pixels for the rows' names.
const AXIS = 20;
const FEWEST_CYCLES = 4;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

class View {
  constructor(canvas, total = 1) {
    this.canvas = canvas;
    this.start = 0;
    this.span = this.total = total;
  }

  get width() { return Math.max(1, this.canvas.clientWidth - GUTTER); }
  get end() { return this.start + this.span; }
  get scale() { return this.width / this.span; }
  x(time) { return GUTTER + (time - this.start) * this.scale; }
  time(x) { return this.start + (x - GUTTER) / this.scale; }

  show(start, span = this.span) {
    this.span = clamp(span, Math.min(FEWEST_CYCLES, this.total), this.total);
    this.start = clamp(start, 0, this.total - this.span);
  }

  // The time `anchor` stays where it is.
  zoom(factor, anchor = this.start + this.span / 2) {
    const share = (anchor - this.start) / this.span;
    this.show(this.start, this.span / factor);
    this.show(anchor - share * this.span);
  }

  reveal({ start, end }) {
    if (start < this.start || end > this.end) this.show((start + end - this.span) / 2);
  }
}

// Busy rows are taller, so that their cells have room for a second line.
function layOut(track) {
  let top = AXIS;
  const place = (height, gap) => {
    top += height + gap;
    return { top: top - height, height };
  };
  const rows = track.rows.map((row, index) => {
    const height = index === 0 ? 24 : row.busy > 0.25 ? 40 : row.cells.length ? 20 : 14;
    return place(height, index === 1 ? 8 : 2);
  });
  const pressure = place(104, 18);
  return { rows, pressure, height: top + 8 };
}
