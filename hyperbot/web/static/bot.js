// One bot's page. News holds only the panels that have changed.

import { lightChart, openChart } from "./chart.js";
import { chooseDecision, listDecisions } from "./decisions.js";
import { $, clock, figure, html, meter, number, request, show } from "./dom.js";
import { drawThings, drawWay } from "./map.js";
import { drawTimeline } from "./timeline.js";
import { goalOf, healthOf, stateOf } from "./words.js";

const SLOTS = 28;
const KEPT_MARKS = 3000;
const KEPT_NOTES = 60;

let bot = null;

export function openBot(name) {
  bot = { name, origin: 0, marks: [], notes: [] };
  show($("name"), name);
  show($("reply"));
  chooseDecision(null);
  openChart(name);
}

export function updateBot({ marks = [], notes = [], afresh, ...panels }) {
  Object.assign(bot, panels);
  bot.marks = (afresh ? marks : [...bot.marks, ...marks]).slice(-KEPT_MARKS);
  bot.notes = (afresh ? notes : [...bot.notes, ...notes]).slice(-KEPT_NOTES);
  summarise(bot);
  drawTimeline({ ...bot, choose: chooseDecision });
  if (afresh || notes.length) listDecisions(bot);
  if (panels.chart) {
    lightChart(panels.chart);
    show($("cause"), panels.chart.cause);
  }
  if (panels.bag) showBag(panels.bag);
  if (panels.skills) showSkills(panels.skills);
  if (panels.way) drawWay(panels.way);
  for (const layer of ["fixtures", "creatures"]) if (panels[layer]) drawThings(layer, panels[layer]);
}

function summarise({ name, row, agenda, now, origin }) {
  const listed = (words, goals) => (goals.length ? `${words} ${goals.join(", ")}` : "");
  const others = [listed("for", agenda.under), listed("then", agenda.next)].filter(Boolean).join("; ");
  show($("name"), name);
  show($("doing"), stateOf(row));
  show($("vitals"),
    figure(html("span", { title: others }, "Goal", others && `, ${others}`), goalOf(row)),
    figure("Health", healthOf(row)),
    figure("XP an hour", number(row.rate)),
    figure("Model", number(row.calls), html("span", { class: "label" }, `${number(row.tokens)} tokens`)),
    figure("Time", clock(now - origin)));
  show($("pause"), row.paused ? "Resume" : "Pause");
  show($("trouble"), row.trouble);
  $("trouble").className = `severity-${row.severity}`;
}

function showBag({ slots, worn, coins }) {
  const held = new Map(slots.map(([slot, ...stack]) => [slot, stack]));
  show($("slots"), Array.from({ length: SLOTS }, (_, slot) => {
    if (!held.has(slot)) return html("li");
    const [item, quantity] = held.get(slot);
    return html("li", { class: "full", title: item },
      html("span", {}, item), quantity > 1 && html("b", {}, number(quantity)));
  }));
  show($("worn"), [`${slots.length}/${SLOTS}`, `${number(coins)} coins`, ...worn].join(" · "));
}

function showSkills(skills) {
  show($("skills"), skills.map(([skill, level, xp, share]) =>
    html("li", {}, html("span", {}, skill), html("b", {}, level), meter(share),
      html("span", { class: "label" }, `${number(xp)} XP`))));
}

async function order(wish) {
  try {
    await request(`api/orders?${new URLSearchParams({ bot: bot.name })}`, {
      method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(wish),
    });
    show($("reply"));
    if (wish.goal) $("goal").value = "";
  } catch (error) {
    show($("reply"), error.message);
  }
}

$("orders").addEventListener("submit", (event) => {
  event.preventDefault();
  order({ action: "goal", goal: $("goal").value, queue: event.submitter?.value === "queue" });
});
$("pause").addEventListener("click", () => order({ action: bot.row.paused ? "resume" : "pause" }));
