// One bot's page. News holds only the panels that have changed.

import { lightChart, openChart } from "./chart.js";
import { chooseDecision, forgetDecisions, listDecisions } from "./decisions.js";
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
  forgetDecisions();
  openChart(name);
}

export function updateBot({ marks = [], notes = [], afresh, ...panels }) {
  Object.assign(bot, panels);
  bot.marks = (afresh ? marks : [...bot.marks, ...marks]).slice(-KEPT_MARKS);
  bot.notes = (afresh ? notes : [...bot.notes, ...notes]).slice(-KEPT_NOTES);
  summarise(bot);
  drawTimeline({ ...bot, choose: chooseDecision });
  if (afresh || notes.length) listDecisions(bot);
  if (panels.chart) lightChart(panels.chart);
  if (panels.agenda) showAgenda(panels.agenda);
  if (panels.bag) showBag(panels.bag);
  if (panels.skills) showSkills(panels.skills);
  if (panels.way) drawWay(panels.way);
  for (const layer of ["fixtures", "creatures"]) if (panels[layer]) drawThings(layer, panels[layer]);
}

function summarise({ name, row, now, origin }) {
  show($("name"), name);
  show($("doing"), stateOf(row));
  show($("vitals"),
    figure("Goal", goalOf(row)),
    figure("Health", healthOf(row)),
    figure("XP an hour", number(row.rate)),
    figure("Model calls", number(row.calls)),
    figure("Tokens", number(row.tokens)));
  show($("now"), clock(now - origin));
  show($("pause"), row.paused ? "Resume" : "Pause");
  show($("trouble"), row.severity > 1 && row.trouble); // a passing one is among the decisions
  $("trouble").className = `severity-${row.severity}`;
}

function showAgenda({ under, next }) {
  const listed = (word, goals) => goals.map((goal) =>
    html("li", { title: goal }, html("span", { class: "label" }, word), goal));
  show($("agenda"), listed("back to", under), listed("then", next));
}

/** The same for the same item, so that a bag can be read at a glance. */
const hueOf = (item) => [...item].reduce((hue, letter) => (31 * hue + letter.codePointAt(0)) % 359, 0);

function showBag({ slots, worn, coins }) {
  const held = new Map(slots.map(([slot, ...stack]) => [slot, stack]));
  show($("slots"), Array.from({ length: SLOTS }, (_, slot) => {
    if (!held.has(slot)) return html("li");
    const [item, quantity] = held.get(slot);
    return html("li", { class: "full", title: item, style: { "--hue": hueOf(item) } },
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
  order({ action: event.submitter.value, goal: $("goal").value });
});
$("pause").addEventListener("click", () => order({ action: bot.row.paused ? "resume" : "pause" }));
