// The bot's surroundings from above, one unit to a tile.

import { $, html, show, svg } from "./dom.js";

const REACH = 45;
const GRID = 10;
const LEGEND = {
  woodcutting: "tree", mining: "rock", fishing: "fish", bank: "bank", npc: "NPC", mob: "mob",
  player: "player", anvil: "craft",
};
const BUILT = new Set(["bank", "furnace", "anvil", "range", "headstone"]);

const grid = svg("path", { class: "grid" });
const layers = { fixtures: svg("g"), creatures: svg("g"), way: svg("g") };
const ground = svg("g", { class: "ground" }, grid, ...Object.values(layers));
$("map").setAttribute("viewBox", `${-REACH} ${-REACH} ${2 * REACH} ${2 * REACH}`);
$("map").append(ground);
show($("legend"), Object.entries(LEGEND).map(([sort, word]) =>
  html("span", { "data-sort": sort }, word)));

export function drawThings(layer, things) {
  show(layers[layer], things.map(([sort, kind, x, z, spent]) => {
    const look = { "data-sort": sort, class: spent ? "thing spent" : "thing" };
    const title = svg("title", {}, `${(kind || sort).replaceAll("_", " ")} (${x}, ${z})`);
    return BUILT.has(sort)
      ? svg("rect", { ...look, x: x - 1.4, y: z - 1.4, width: 2.8, height: 2.8, rx: 0.4 }, title)
      : svg("circle", { ...look, cx: x, cy: z, r: sort === "player" ? 0.7 : 1.1 }, title);
  }));
}

export function drawWay({ tile: [x, z], leg, destination }) {
  const line = (kind, ...tiles) => svg("polyline", { class: kind, points: tiles.join(" ") });
  show(layers.way,
    leg && line("leg", leg[0], [x, z], leg[1]),
    destination && line("onward", leg ? leg[1] : [x, z], destination),
    destination && svg("circle", { class: "destination", cx: destination[0], cy: destination[1], r: 2 }),
    svg("circle", { class: "halo", cx: x, cy: z, r: 3.6 }),
    svg("circle", { class: "me", cx: x, cy: z, r: 1.7 }));
  const [left, top] = [x, z].map((middle) => GRID * Math.round(middle / GRID) - 12 * GRID);
  const lines = Array.from({ length: 25 }, (_, n) =>
    `M${left + n * GRID} ${top}v${24 * GRID}M${left} ${top + n * GRID}h${24 * GRID}`);
  grid.setAttribute("d", lines.join(""));
  ground.style.transform = `translate(${-x}px, ${-z}px)`;
  show($("tile"), `(${x}, ${z})`);
}
