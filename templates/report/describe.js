// The words for what the cursor is on. They go in as text, never as markup.

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function describe(track, { row, cell, time }) {
  const run = cell?.run ?? runAt(track, time);
  const live = element("span", `Live registers: ${run.vector} vector, ${run.general} general`);
  if (cell?.run) return [...describeRun(track, run), live, ...describeSource(run)];
  const cycle = `modelled cycle ${number(Math.floor(time))}`;
  if (!cell) return [element("strong", `At ${cycle}`), live];
  const idle = element("strong", `${track.rows[row].name} is idle in ${cycle}`);
  return [idle, element("span", whyIdle(track, row, cell))];
}

function describeRun(track, run) {
  const uses = run.reservations.map(([pipe, start, cycles]) => {
    const length = cycles > 1 ? ` for ${cycles} cycles` : "";
    return `${drawing.pipes[pipe]} in modelled cycle ${number(start)}${length}`;
  });
  const waits = [
    [run.ready - run.dispatched, "its inputs"],
    [(run.reservations[0]?.[1] ?? run.ready) - run.ready, drawing.inOrder ? "a pipe or a slot" : "a pipe"],
  ].filter(([cycles]) => cycles > 0);
  const waited = waits.map(([cycles, cause]) => `${counted(cycles, "cycle")} for ${cause}`);
  const pass = track.passes > 1 ? `, iteration ${run.pass + 1}` : "";
  const entered = drawing.inOrder ? "Next in line from" : "Dispatched in";
  return [
    element("strong", run.text),
    element("span", `${run.purpose.name}${pass}: ${uses.join(" and ") || "no pipe"}`),
    element("span", `${entered} ${number(run.dispatched)} (${counted(run.slots, "slot")}), ` +
      `done at ${number(run.done)}`),
    element("span", waited.length ? `Waited ${waited.join(" and ")}` : "Did not wait"),
  ];
}

function describeSource({ line, source }) {
  return line ? [element("code", `Line ${line}: ${source}`)] : [];
}

function whyIdle(track, row, { start, end }) {
  const next = track.rows[row].cells.find((cell) => cell.start >= end)?.run;
  if (!next) return "Nothing more runs here";
  if (row === 0 && drawing.inOrder) return `Everything waits for ${next.text}`;
  if (row === 0 && drawing.simulated) return "A queue is full, or the front end is behind";
  if (row === 0) return "The reorder buffer is full";
  if (next.dispatched > start) return `Next here: ${next.text}, not yet dispatched`;
  if (next.ready > start) return `Next here: ${next.text}, waiting for its inputs`;
  return `Next here: ${next.text}`;
}

function legendEntries(track, pick) {
  const entries = track.legend.map((purpose) => {
    const swatch = element("i", "", "swatch");
    const band = `linear-gradient(${BAND.fill} 0 0) 50% 80% / 64% 24% no-repeat, `;
    swatch.style.background = (isBanded(purpose) ? band : "") + fillOf(purpose);
    const button = element("button", "");
    button.append(swatch, element("span", purpose.name), element("small", number(purpose.count)));
    button.setAttribute("aria-pressed", false);
    button.addEventListener("click", () => pick(purpose, button));
    const entry = element("li", "");
    entry.append(button);
    return entry;
  });
  const idle = element("li", "", "idle");
  idle.append(element("i", "", "swatch"), "idle");
  return [...entries, idle];
}
