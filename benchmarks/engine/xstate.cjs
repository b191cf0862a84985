// Reads a workload on its first line of input and prints its log, event by event.
// Then, for each further line (a number of passes), prints the seconds of the fastest pass.
const { createActor, createMachine } = require("xstate");
const readline = require("node:readline");

let tally;
const logs = (text) => () => tally.log.push(text);
const counts = (text) => () => {
  tally.n += 1;
  tally.log.push(text);
};
const divides = (modulus) => () => tally.n % modulus === 0;

function describe(workload, node) {
  if (node.kind === "deep-history") {
    return { id: node.name, type: "history", history: "deep", target: node.initial };
  }
  const children = workload.states.filter((child) => child.parent === node.name);
  const on = {};
  for (const arrow of workload.transitions.filter((each) => each.source === node.name)) {
    (on[arrow.event] ??= []).push({
      target: arrow.target ? `#${arrow.target}` : undefined,
      reenter: Boolean(arrow.target),
      guard: arrow.guard_modulus ? divides(arrow.guard_modulus) : undefined,
      actions: arrow.action ? counts(arrow.action) : undefined,
    });
  }
  return {
    id: node.name,
    type: node.kind,
    initial: node.initial ?? undefined,
    entry: logs(`+${node.name}`),
    exit: logs(`-${node.name}`),
    states: Object.fromEntries(children.map((child) => [child.name, describe(workload, child)])),
    on,
  };
}

let machine, script;

function start() {
  tally = { n: 1, log: [] };
  const actor = createActor(machine).start();
  tally.log = [];
  return actor;
}

function pass() {
  const actor = start();
  const [cpu, wall] = [process.cpuUsage(), performance.now()];
  for (const event of script) actor.send(event);
  const used = process.cpuUsage(cpu);
  // CPU time includes V8's helper threads and wall time includes waiting, so take the smaller.
  return Math.min((performance.now() - wall) / 1e3, (used.user + used.system) / 1e6);
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  if (machine) {
    console.log(Math.min(...Array.from({ length: request }, pass)));
    return;
  }
  machine = createMachine(describe(request, request.states[0]));
  script = request.script.map((type) => ({ type }));
  const actor = start();
  console.log(JSON.stringify(script.map((event) => (actor.send(event), tally.log.splice(0)))));
});
