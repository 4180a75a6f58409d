// The page's data, with names for its columns and an index by row and time.

const drawing = JSON.parse(document.getElementById("drawing").textContent);

// A row's cells are in order of time and never overlap. A dispatch slot is a fraction of a cycle.
function loadTrack(index) {
  const { code, passages, ...track } = drawing.tracks[index];
  const width = drawing.dispatchWidth;
  const rows = ["Dispatch", ...drawing.pipes].map((name) => ({ name, cells: [], busy: 0 }));
  const runs = passages.map(([firstSlot, dispatched, ready, done, reservations], position) => {
    const [text, purpose, slots, vector, general, line, source] = code[position % code.length];
    const run = {
      text, slots, vector, general, line, source, dispatched, ready, done, reservations,
      purpose: track.legend[purpose],
      pass: Math.floor(position / code.length),
      start: firstSlot / width,
    };
    rows[0].cells.push({ run, start: run.start, end: (firstSlot + slots) / width });
    for (const [pipe, start, cycles] of reservations) {
      rows[pipe + 1].cells.push({ run, start, end: start + cycles });
    }
    return run;
  });
  for (const row of rows) {
    row.cells.sort((a, b) => a.start - b.start);
    row.busy = row.cells.reduce((sum, cell) => sum + cell.end - cell.start, 0) / track.cycles;
  }
  const passStarts = runs.filter((_, position) => position % code.length === 0);
  return { ...track, rows, runs, passStarts };
}

// The first index at which `test` holds, in a list where it then holds to the end.
function firstWhere(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function cellsBetween(row, start, end) {
  const first = firstWhere(row.cells, (cell) => cell.end > start);
  return row.cells.slice(first, firstWhere(row.cells, (cell) => cell.start >= end));
}

// What a row holds at a time: an instruction's cell, or an idle one of at most a cycle.
function cellAt(row, time) {
  const index = firstWhere(row.cells, (cell) => cell.end > time);
  const [before, next] = [row.cells[index - 1], row.cells[index]];
  if (next && next.start <= time) return next;
  const cycle = Math.floor(time);
  return {
    start: Math.max(cycle, before?.end ?? 0),
    end: Math.min(cycle + 1, next?.start ?? Infinity),
  };
}

// The last instruction that has begun to dispatch.
function runAt(track, time) {
  return track.runs[firstWhere(track.runs, (run) => run.start > time) - 1];
}
