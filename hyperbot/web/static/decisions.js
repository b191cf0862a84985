// The list of decisions and outcomes, and the reasons for the one that is chosen.

import { $, clock, figure, html, number, show } from "./dom.js";

let story = { notes: [], origin: 0, why: null };
let chosen = null;

/** In a replay, `why` explains the present step, and is shown until a decision is chosen. */
export function listDecisions({ notes, origin, why }) {
  story = { notes, origin, why };
  if (why) chosen = null;
  draw();
}

export function forgetDecisions() {
  chosen = null;
  listDecisions({ notes: [], origin: 0, why: null });
}

/** Choosing it again goes back to following the latest. */
export function chooseDecision(note) {
  chosen = note.id === chosen?.id ? null : note;
  draw();
}

function draw() {
  const { notes, origin, why } = story;
  const current = chosen ?? (why ? null : notes.findLast((note) => note.by));
  show($("notes"), notes.toReversed().map((note) => {
    const parts = [
      html("time", {}, clock(note.time - origin)),
      html("span", { class: `badge by-${note.by ?? note.kind}` }, note.by ?? note.kind),
      html("span", { class: "words", title: note.text },
        note.by ? [html("b", {}, note.choice), ` · ${note.reason}`] : note.text),
    ];
    const button = { "aria-pressed": note.id === current?.id, click: () => chooseDecision(note) };
    return html("li", {}, note.by ? html("button", button, parts) : html("div", {}, parts));
  }));
  if (current) show($("detail"), decision(current, origin));
  else if (why) show($("detail"), html("h3", {}, "This step"), why.map(step));
  else show($("detail"), html("p", { class: "empty" }, "Nothing has been decided yet."));
}

function decision({ choice, by, reason, time, steps, prompt, answer, calls, tokens, latency }, origin) {
  const quote = (heading, text) => [html("h4", {}, heading), html("pre", {}, text)];
  return [
    html("h3", {}, choice, html("span", { class: "label" }, ` at ${clock(time - origin, 3)}`)),
    html("p", {}, `By ${by === "guard" ? "a guard" : `the ${by}`}: ${reason}`),
    prompt && html("dl", { class: "figures" },
      figure("Calls", calls), figure("Tokens", number(tokens)), figure("Took", `${latency.toFixed(1)} s`)),
    ...(prompt ?? []).flatMap(({ role, content }) => quote(`Prompt: ${role}`, content)),
    ...(prompt ? quote("Answer", answer ? `${answer.plan.join(", ")}\n${answer.reason}`.trim() : "None came.") : []),
    html("h4", {}, "Guards"),
    ...steps.map(step),
  ];
}

function step({ cause, tried }) {
  return html("ul", { class: "step" },
    cause && html("li", { class: "label" }, `on ${cause}`),
    tried.flatMap(({ transition, taken, guards }) => [
      ...guards.map(({ guard, answer, meaning }) =>
        html("li", { class: answer ? "yes" : "no" },
          html("span", { class: "answer" }, answer ? "yes" : "no"),
          html("code", {}, guard), html("span", { class: "label", title: meaning }, meaning))),
      taken && html("li", { class: "arrow" }, html("code", {}, transition.replace("->", "→"))),
    ]));
}
