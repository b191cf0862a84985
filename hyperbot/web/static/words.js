// How a bot's goal, state and health are written, in the table and on its own page alike.

import { html, meter, number } from "./dom.js";

export const activityOf = (state) => state.split(".")[0];

/** Gives an element the colour of a state's activity. One that the stylesheet lacks is blue. */
export const coloured = (state) => ({ "data-activity": activityOf(state) });

/** With `brief`, the middle of a long path is left out. */
export function stateOf({ state, locked, paused }, brief = false) {
  const [activity, ...inner] = state.split(".");
  const rest = brief && inner.length > 2 ? `.${inner[0]}…${inner.at(-1)}` : state.slice(activity.length);
  return [
    html("span", { class: "state", title: state, ...coloured(state) },
      html("b", {}, activity), rest),
    locked && html("span", { class: "badge lock" }, "locked"),
    paused && html("span", { class: "badge" }, "paused"),
  ];
}

export function goalOf({ goal, progress }) {
  if (!goal) return [html("span", { class: "label" }, "none")];
  const [done, target] = progress;
  const count = target ? `${number(done)}/${number(target)}` : number(done);
  return [
    html("span", { class: "goal", title: goal }, goal),
    target ? meter(done / target) : null,
    html("span", { class: "label" }, count),
  ];
}

export function healthOf({ health: [now, most] }) {
  return most ? [meter(now / most, now < most / 2 ? "low" : ""), `${now}/${most}`] : ["–"];
}
