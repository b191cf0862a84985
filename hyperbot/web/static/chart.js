// The diagram. The server lays it out; this switches classes and moves the camera.

import { $, html, request, show } from "./dom.js";

const LEGIBLE = 0.7; // following never shrinks the diagram below this scale
const NEAR = 0.8; // the scale for one part of a diagram
const LARGEST = 1.2;
const MARGIN = 16;
const AGENT = "";
const frame = $("chart");
const drawings = new Map();

let bot = "";
let lit = null;
let pinned = null; // the diagram that the user chose, or null to follow the bot
let shown = null;
let camera = { x: 0, y: 0, scale: 1 };
let following = true;
let turn = 0;

export function openChart(name) {
  bot = name;
  lit = shown = pinned = null;
  turn++;
  drawings.clear();
  frame.replaceChildren();
  follow(true);
}

export async function lightChart(chart = lit) {
  lit = chart;
  const [arrow, cause] = lit.last;
  show($("cause"), html("b", {}, arrow), cause);
  showOutline();
  const mine = ++turn;
  try {
    const agent = await drawing(AGENT);
    const open = Object.values(agent.folded).find((path) => lit.active.includes(path));
    const current = await drawing(pinned ?? open ?? AGENT);
    if (mine !== turn) return;
    const isNew = current !== shown;
    if (isNew) display(current);
    show($("drawn"), current.path.split(".").at(-1) || "agent");
    showOutline();
    light();
    if (following || isNew) aim(!isNew);
  } catch (error) {
    shown = null;
    show(frame, html("p", { class: "empty" }, `The chart could not be drawn: ${error.message}`));
  }
}

function drawing(path) {
  if (!drawings.has(path)) {
    const loading = request(`api/chart?${new URLSearchParams({ bot, state: path })}`);
    drawings.set(path, loading.then((data) => prepare(path, data)));
    loading.catch(() => drawings.delete(path));
  }
  return drawings.get(path);
}

function prepare(path, data) {
  const element = new DOMParser().parseFromString(data.svg, "image/svg+xml").documentElement;
  for (const extra of element.querySelectorAll("title, .graph > polygon")) extra.remove();
  for (const shape of element.querySelectorAll(".node > path, .cluster > path")) {
    shape.style.setProperty("--own", shape.getAttribute("stroke"));
  }
  for (const [state, id] of Object.entries(data.states).reverse()) {
    element.getElementById(id)?.setAttribute("data-state", state);
  }
  for (const id of Object.keys(data.folded)) element.getElementById(id).classList.add("folded");
  return { ...data, path, element };
}

/** Graphviz can leave an empty margin. Only a drawing that is in the page can be measured. */
function display(current) {
  frame.replaceChildren(current.element);
  const { x, y, width, height } = current.element.getBBox();
  current.element.setAttribute("viewBox", [x, y, width, height].join(" "));
  current.element.setAttribute("width", width);
  current.element.setAttribute("height", height);
  shown = Object.assign(current, { width, height });
}

function light() {
  const active = new Set(lit.active.map((path) => shown.states[path]));
  const taken = lit.taken.map((key) => shown.transitions[key]).find(Boolean);
  for (const part of shown.element.querySelectorAll(".node, .cluster, .edge")) {
    part.classList.toggle("active", active.has(part.id));
    part.classList.toggle("taken", part.id === taken);
  }
}

function showOutline() {
  show($("outline"), lit.outline.map(([path, name, depth, active, leaf]) =>
    html("button", {
      class: active ? "active" : null,
      style: { "--depth": depth },
      "aria-pressed": path === shown?.path,
      "data-path": path,
      click: () => pin(path),
    }, html("span", {}, name), leaf && html("b", {}, leaf))));
}

function pin(path) {
  pinned = path;
  $("follow").setAttribute("aria-pressed", false);
  following = true;
  lightChart();
}

function follow(on) {
  following = on;
  $("follow").setAttribute("aria-pressed", on && pinned === null);
}

const scaleFor = ({ width, height }) =>
  Math.min((frame.clientWidth - MARGIN) / width, (frame.clientHeight - MARGIN) / height, LARGEST);

/** Shows the widest lit state that fits legibly, and as much as it can of the one around that. */
function aim(gently) {
  const lineage = lit.active.filter((state) => `${lit.active.at(-1)}.`.startsWith(`${state}.`));
  const parts = new Set(lineage.map((state) => shown.element.getElementById(shown.states[state])));
  const boxes = [...parts].filter(Boolean).map(boundsOf);
  const place = boxes.findIndex((box) => scaleFor(box) >= LEGIBLE);
  if (place < 0 || scaleFor(whole()) >= LEGIBLE) return fit(gently);
  centre(boxes[place], boxes[place - 1] ?? whole(), Math.min(scaleFor(boxes[place]), NEAR), gently);
}

/** In the diagram's own units, wherever the camera is. */
function boundsOf(part) {
  const [outer, box] = [shown.element, part].map((each) => each.getBoundingClientRect());
  const unit = shown.width / outer.width;
  const [x, y] = [(box.x - outer.x) * unit, (box.y - outer.y) * unit];
  return { x, y, width: box.width * unit, height: box.height * unit };
}

const whole = () => ({ x: 0, y: 0, width: shown.width, height: shown.height });
const fit = (gently) => centre(whole(), whole(), scaleFor(whole()), gently);

/** Puts `box` in the middle, as far as that leaves no room unused outside `around`. */
function centre(box, around, scale, gently) {
  const offset = (start, size, room) => {
    const middle = (of) => room / 2 - (of[start] + of[size] / 2) * scale;
    const slack = Math.max(0, (around[size] * scale + MARGIN - room) / 2);
    return Math.min(middle(around) + slack, Math.max(middle(around) - slack, middle(box)));
  };
  const [x, y] = [offset("x", "width", frame.clientWidth), offset("y", "height", frame.clientHeight)];
  move({ x, y, scale }, gently);
}

function move(to, gently) {
  camera = to;
  shown.element.classList.toggle("gliding", gently);
  shown.element.style.transform = `translate(${to.x}px, ${to.y}px) scale(${to.scale})`;
}

function zoom(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
  if (!shown) return;
  const scale = Math.min(3, Math.max(0.1, camera.scale * factor));
  const growth = scale / camera.scale;
  follow(false);
  move({ x: x - (x - camera.x) * growth, y: y - (y - camera.y) * growth, scale }, false);
}

let dragged = 0;
frame.addEventListener("pointerdown", () => (dragged = 0));
frame.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (!shown || buttons !== 1 || (dragged += Math.hypot(movementX, movementY)) < 4) return;
  follow(false);
  move({ ...camera, x: camera.x + movementX, y: camera.y + movementY }, false);
});
frame.addEventListener("click", ({ target }) => {
  const box = target.closest(".folded");
  if (box && dragged < 4) pin(shown.folded[box.id]);
});
frame.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
  event.preventDefault();
  const corner = frame.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY / 300), event.clientX - corner.x, event.clientY - corner.y);
}, { passive: false });
$("zoom-in").addEventListener("click", () => zoom(1.25));
$("zoom-out").addEventListener("click", () => zoom(0.8));
$("fit").addEventListener("click", () => {
  follow(false);
  if (shown) fit(true);
});
$("follow").addEventListener("click", () => {
  const wasOn = following && pinned === null;
  pinned = wasOn ? (shown?.path ?? null) : null;
  follow(!wasOn);
  if (lit) lightChart();
});
new ResizeObserver(() => shown && following && frame.clientWidth && aim(false)).observe(frame);
