// The scrubber of a replay.

import { openBot, updateBot } from "./bot.js";
import { $, clock, number, request, show } from "./dom.js";

const PLAY_INTERVAL = 300;

export function startPlayer({ steps, seconds, decisions, verdict, differs }) {
  let wanted = 0;
  let loading = false;
  let playing = null;

  // One request is in flight at a time, so dragging skips the steps that it passes.
  async function go(step) {
    $("scrubber").value = wanted = Math.min(steps - 1, Math.max(0, step));
    if (loading) return;
    loading = true;
    try {
      for (let at = null; at !== wanted;) {
        const frame = await request(`api/steps/${(at = wanted)}`);
        updateBot({ ...frame, afresh: true });
        const time = `${clock(frame.now - frame.origin, 3)} of ${clock(seconds)}`;
        show($("position"), `step ${number(at + 1)} of ${number(steps)} · ${time}`);
      }
    } catch (error) {
      show($("position"), error.message);
    }
    loading = false;
  }

  function play(on) {
    clearInterval(playing);
    const advance = () => (wanted < steps - 1 ? go(wanted + 1) : play(false));
    playing = on ? setInterval(advance, PLAY_INTERVAL) : null;
    show($("play"), on ? "Stop" : "Play");
  }

  const moves = {
    back: () => go(wanted - 1),
    forward: () => go(wanted + 1),
    "previous-decision": () => go(decisions.findLast((step) => step < wanted) ?? 0),
    "next-decision": () => go(decisions.find((step) => step > wanted) ?? steps - 1),
    play: () => play(!playing),
  };
  for (const [id, move] of Object.entries(moves)) $(id).addEventListener("click", move);
  addEventListener("keydown", (event) => {
    const keys = { ArrowLeft: ["back", "previous-decision"], ArrowRight: ["forward", "next-decision"] };
    if (!keys[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[keys[event.key][Number(event.shiftKey)]]();
  });
  $("scrubber").max = steps - 1;
  $("scrubber").addEventListener("input", () => go($("scrubber").valueAsNumber));
  show($("verdict"), verdict);
  $("verdict").classList.toggle("differs", differs);
  $("player").hidden = $("bot").hidden = false;
  $("orders").hidden = true;
  openBot("");
  go(differs ? steps - 1 : 0);
}
