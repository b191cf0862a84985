// Chooses the page from the address, and keeps one stream of news open for it.

import { openBot, updateBot } from "./bot.js";
import { $, html, request, show } from "./dom.js";
import { forgetFleet, updateFleet } from "./fleet.js";
import { startPlayer } from "./player.js";

const RETRY = 2000;
const about = await request("api/about");
let stream = null;
let retry = null;
let watched = null; // a bot's name, or null for the fleet

function tell(words, kind) {
  show($("link"), words);
  $("link").className = kind;
}

function listen() {
  stream?.close();
  clearTimeout(retry);
  if (document.hidden) return; // a tab that nobody sees costs the bots nothing
  const query = watched === null ? "" : `?${new URLSearchParams({ bot: watched })}`;
  stream = new EventSource(`api/stream${query}`);
  stream.onopen = () => {
    tell("live", "live");
    forgetFleet(); // every stream starts with all the rows
  };
  stream.onmessage = ({ data }) => (watched === null ? updateFleet : updateBot)(JSON.parse(data));
  stream.onerror = () => {
    tell("no connection", "lost");
    stream.close();
    retry = setTimeout(listen, RETRY);
  };
}

function route() {
  const only = about.bots.length === 1 && !location.hash ? about.bots[0] : null;
  watched = new URLSearchParams(location.hash.slice(1)).get("bot") ?? only;
  $("fleet").hidden = watched !== null;
  $("bot").hidden = watched === null;
  document.title = `${watched ?? "Fleet"} · hyperbot`;
  if (watched !== null) openBot(watched);
  listen();
}

if (about.replay) {
  document.title = `${about.replay.file} · hyperbot`;
  tell(`replay of ${about.replay.file}`, "");
  startPlayer(about.replay);
} else {
  $("navigation").hidden = false;
  show($("goals"), about.goals.map((value) => html("option", { value })));
  addEventListener("hashchange", route);
  document.addEventListener("visibilitychange", listen);
  route();
}
