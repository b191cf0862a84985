// States, the lock, ticks and model calls on one time axis, so that the invariants can be seen.

import { $, clock, html, show, svg } from "./dom.js";
import { activityOf, coloured } from "./words.js";

const SPANS = { "1 min": 60, "5 min": 300, "15 min": 900 };
const LANES = { State: [2, 24], Lock: [32, 10], Ticks: [48, 14], Model: [68, 10], Decisions: [84, 12] };
const LEFT = 68;
const AXIS = 112;

let span = 300;
let last = null;

/** A mark is [time, state, locked, asking the model, the pace of a tick or null]. */
export function drawTimeline(story = last) {
  last = story;
  const width = $("timeline").clientWidth - 8;
  if (!story || width < LEFT) return;
  const { marks, notes, now, origin, choose } = story;
  const start = Math.max(now - span, Math.min(marks[0]?.[0] ?? now, now));
  const x = (time) => LEFT + (Math.max(0, time - start) / span) * (width - LEFT);
  const runsOf = (key) => runs(marks, key, now).filter((run) => run.value && run.end >= start);
  const bar = (lane, run, look, words, least = 1) => svg("rect", {
    ...look, x: x(run.start).toFixed(1), y: LANES[lane][0], height: LANES[lane][1],
    width: Math.max(least, x(run.end) - x(run.start) - 0.6).toFixed(1),
  }, svg("title", {}, `${words}: ${(run.end - run.start).toFixed(1)} s from ${clock(run.start - origin, 1)}`));

  show($("timeline"),
    Object.entries(LANES).flatMap(([name, [y, height]]) => [
      svg("text", { x: 0, y: y + height / 2 + 4 }, name),
      svg("rect", { class: "lane", x: LEFT, y, width: width - LEFT, height, rx: 3 }),
    ]),
    axis(start - origin, width, (time) => x(time + origin)),
    runsOf((mark) => mark[1]).filter((run) => run.end > run.start).map((run) =>
      bar("State", run, { class: "span", ...coloured(run.value) }, run.value, 0.6)),
    runsOf((mark) => activityOf(mark[1]))
      .filter((run) => x(run.end) - x(run.start) > 7 * run.value.length + 10)
      .map((run) => svg("text", { class: "caption", x: x(run.start) + 6, y: 18 }, run.value)),
    runsOf((mark) => mark[2]).map((run) => bar("Lock", run, { class: "lock" }, "locked")),
    runsOf((mark) => mark[3]).map((run) => bar("Model", run, { class: "call" }, "model call", 3)),
    marks.filter(([time, , , , pace]) => pace && time >= start).map(([time, , , , pace]) =>
      svg("rect", { class: `tick ${pace}`, x: x(time) - 1, y: LANES.Ticks[0], width: 2, height: 14 },
        svg("title", {}, `${pace} tick at ${clock(time - origin, 1)}`))),
    notes.filter((note) => note.by && note.time >= start).map((note) =>
      svg("circle", { class: `by-${note.by}`, cx: x(note.time), cy: 90, r: 4.5, pointerdown: () => choose(note) },
        svg("title", {}, note.text))));
}

/** The stretches over which `key` stays the same. */
function runs(marks, key, now) {
  const found = [];
  for (const mark of marks) {
    const open = found.at(-1);
    if (open?.value === key(mark)) continue;
    if (open) open.end = mark[0];
    found.push({ value: key(mark), start: mark[0], end: now });
  }
  return found;
}

function axis(from, width, x) {
  const every = [10, 30, 60, 120, 300].find((seconds) => (seconds / span) * (width - LEFT) > 80) ?? 600;
  const labels = [];
  for (let time = Math.ceil(from / every) * every; x(time) < width - 20; time += every) {
    labels.push(svg("text", { x: x(time), y: AXIS, "text-anchor": "middle" }, clock(time)));
  }
  return labels;
}

function offerSpans() {
  show($("spans"), Object.entries(SPANS).map(([words, seconds]) =>
    html("button", {
      "aria-pressed": seconds === span,
      click() {
        span = seconds;
        offerSpans();
        drawTimeline();
      },
    }, words)));
}

offerSpans();
new ResizeObserver(() => drawTimeline()).observe($("history"));
