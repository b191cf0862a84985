// The table of all the bots.

import { $, figure, html, number, show } from "./dom.js";
import { activityOf, coloured, goalOf, healthOf, stateOf } from "./words.js";

const bots = new Map();
const byName = new Intl.Collator("en", { numeric: true }).compare;

export function updateFleet(rows) {
  for (const [name, row] of Object.entries(rows)) {
    const element = bots.get(name)?.element ?? html("tr");
    element.className = `severity-${row.severity}`;
    show(element, cells(name, row));
    bots.set(name, { name, row, element });
  }
  arrange();
  const all = [...bots.values()].map((bot) => bot.row);
  total(all);
  share(all);
}

export function forgetFleet() {
  bots.clear();
  show($("rows"));
}

function cells(name, row) {
  const cell = (kind, ...content) => html("td", { class: kind }, html("div", {}, ...content));
  const trouble = cell("trouble", html("span", { title: row.trouble }, row.trouble));
  if (!row.state) return [cell("name", name), html("td", { colspan: 7, class: "gap" }), trouble];
  return [
    cell("name", html("a", { href: `#${new URLSearchParams({ bot: name })}`, title: name }, name)),
    cell("aim", goalOf(row)),
    cell("doing", stateOf(row, true)),
    cell("health", healthOf(row)),
    cell("number bag", `${row.bag}/28`),
    cell("number rate", number(row.rate)),
    cell("number calls", number(row.calls)),
    cell("number tokens", number(row.tokens)),
    trouble,
  ];
}

function arrange() {
  const wanted = $("filter").value.trim().toLowerCase();
  const worstFirst = (a, b) => b.row.severity - a.row.severity || byName(a.name, b.name);
  [...bots.values()].sort(worstFirst).forEach(({ element }, place) => {
    element.hidden = !element.textContent.toLowerCase().includes(wanted);
    const there = $("rows").children[place];
    if (there !== element) $("rows").insertBefore(element, there ?? null);
  });
}

function total(rows) {
  const sum = (of) => number(rows.reduce((sofar, row) => sofar + (of(row) ?? 0), 0));
  show($("totals"),
    figure("Bots", number(rows.length)),
    figure("Online", sum((row) => row.online)),
    figure("In trouble", sum((row) => row.severity > 1)),
    figure("XP an hour", sum((row) => row.rate)),
    figure("Model calls", sum((row) => row.calls)),
    figure("Tokens", sum((row) => row.tokens)));
}

function share(rows) {
  const groups = [...Map.groupBy(rows, (row) => activityOf(row.state ?? "offline"))]
    .sort(([a], [b]) => byName(a, b));
  show($("shares"), groups.map(([activity, members]) =>
    html("i", { ...coloured(activity), style: { "flex-grow": members.length } })));
  show($("activities"), groups.map(([activity, members]) =>
    html("span", { class: "state", ...coloured(activity) }, `${activity} `, html("b", {}, members.length))));
}

$("filter").addEventListener("input", arrange);
