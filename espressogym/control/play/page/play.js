const KEY_CODES = {
  Escape: 4, ArrowUp: 19, ArrowDown: 20, ArrowLeft: 21, ArrowRight: 22,
  Enter: 66, Backspace: 67, Delete: 112, Home: 122, End: 123,
};
const HOME = 3;
const SLOP_PIXELS = 6;
const LONG_PRESS_MILLIS = 450;
const REFRESH_MILLIS = 500;

const $ = (id) => document.getElementById(id);
const screen = $("screen");
const queue = [];
let busy = false;
let playable = false;
let frameTag = "";

function notify(state, title, detail) {
  $("notice").hidden = !state;
  $("notice").dataset.state = state;
  $("notice-title").textContent = title;
  $("notice-detail").textContent = detail;
}

function renderCheckpoints({ checkpoints, result }) {
  const list = $("checkpoints");
  checkpoints.forEach((checkpoint, index) => {
    if (!list.children[index]) list.append($("checkpoint").content.cloneNode(true));
    const row = list.children[index];
    const { state, message } = result.checkpoints[checkpoint.id];
    const terminal = index === checkpoints.length - 1;
    const texts = {
      name: checkpoint.id,
      role: terminal ? "terminal" : checkpoint.invariant ? "invariant" : "progress",
      description: checkpoint.description,
      state: state.replace("_", " "),
      message,
    };
    for (const [name, text] of Object.entries(texts)) {
      row.querySelector(`.${name}`).textContent = text;
    }
    row.dataset.state = state;
    row.querySelector("details").hidden = !message;
  });
}

function renderOutcome({ running, result }) {
  const broken = result.violations.join(", ");
  if (!result.health.ok) {
    notify("ERROR", `Fault: ${result.health.kind.replaceAll("_", " ")}`, result.health.detail);
  } else if (broken) {
    notify("FAILED", "Not solved", `An invariant was broken: ${broken}.`);
  } else if (running) {
    notify("", "", "");
  } else if (result.success) {
    notify("PASSED", "Solved", `The terminal checkpoint held after step ${result.step}.`);
  } else {
    notify("FAILED", "Not solved", "The terminal checkpoint did not hold at the end.");
  }
}

function render(game) {
  playable = game.running && game.result.health.ok;
  document.title = `${game.case} · EspressoGym`;
  document.body.classList.toggle("over", !playable);
  for (const id of ["case", "serial", "goal"]) $(id).textContent = game[id];
  $("step").textContent = `step ${game.result.step}`;
  $("finish").disabled = !game.running;
  for (const button of document.querySelectorAll(".move")) button.disabled = !playable;
  const items = game.history.map((textContent) =>
    Object.assign(document.createElement("li"), { textContent }));
  $("history").replaceChildren(...items.reverse());
  renderCheckpoints(game);
  renderOutcome(game);
}

async function showFrame() {
  const response = await fetch("screen", { headers: { "If-None-Match": frameTag } });
  if (!response.ok) return;
  frameTag = response.headers.get("ETag");
  const previous = screen.src;
  screen.src = URL.createObjectURL(await response.blob());
  await screen.decode();
  URL.revokeObjectURL(previous);
}

async function carryOut({ route, body }) {
  if (route !== "screen") {
    const options = route === "state" ? {} : { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(route, options);
    if (!response.ok) return notify("ERROR", "That did not work", await response.text());
    render(await response.json());
  }
  if (!queue.length) await showFrame();
}

// One request at a time, so that gestures arrive in the order in which they were made.
async function send(route, body = null) {
  queue.push({ route, body });
  if (busy) return;
  busy = true;
  try {
    while (queue.length) await carryOut(queue.shift());
  } catch {
    queue.length = 0;
    playable = false;
    notify("ERROR", "The connection is lost", "Run `espressogym play` again.");
  }
  busy = false;
}

function act(gesture) {
  if (!playable) return;
  const waiting = queue.at(-1)?.body;
  if (gesture?.kind === "type" && waiting?.kind === "type") waiting.text += gesture.text;
  else send("act", gesture);
}

function onDevice(x, y) {
  const box = screen.getBoundingClientRect();
  const scale = (offset, shown, real) =>
    Math.max(0, Math.min(real - 1, Math.round((offset * real) / shown)));
  return [
    scale(x - box.left, box.width, screen.naturalWidth),
    scale(y - box.top, box.height, screen.naturalHeight),
  ];
}

let pressed = null;

function moveFinger({ offsetX, offsetY }) {
  $("finger").hidden = !pressed;
  Object.assign($("finger").style, { left: `${offsetX}px`, top: `${offsetY}px` });
}

screen.onpointerdown = (event) => {
  if (event.button || !playable) return;
  // Otherwise the click would take the focus away from the keyboard.
  event.preventDefault();
  $("keyboard").focus({ preventScroll: true });
  screen.setPointerCapture(event.pointerId);
  pressed = event;
  moveFinger(event);
};
screen.onpointermove = moveFinger;
screen.onpointerup = screen.onpointercancel = (event) => {
  const start = pressed;
  pressed = null;
  moveFinger(event);
  if (!start || event.type === "pointercancel") return;
  const at = onDevice(start.x, start.y);
  const millis = Math.round(event.timeStamp - start.timeStamp);
  if (Math.hypot(event.x - start.x, event.y - start.y) > SLOP_PIXELS) {
    act({ kind: "swipe", at, to: onDevice(event.x, event.y), millis: Math.min(millis, 5000) });
  } else {
    act({ kind: millis < LONG_PRESS_MILLIS ? "tap" : "long_press", at });
  }
};
screen.onwheel = (event) => {
  event.preventDefault();
  if (!event.deltaY || queue.length) return;
  const at = onDevice(event.x, event.y);
  const to = onDevice(event.x, event.y - (Math.sign(event.deltaY) * screen.height) / 5);
  // Near an edge, what is left of the swipe would count as a tap.
  if (Math.abs(to[1] - at[1]) > screen.naturalHeight / 25) act({ kind: "swipe", at, to, millis: 400 });
};

function flushTyping(event) {
  const text = $("keyboard").value;
  if (event.isComposing || !text) return;
  $("keyboard").value = "";
  act({ kind: "type", text });
}

$("keyboard").oninput = flushTyping;
$("keyboard").addEventListener("compositionend", flushTyping);
$("keyboard").onkeydown = (event) => {
  if (event.isComposing || !(event.key in KEY_CODES)) return;
  event.preventDefault();
  act({ kind: "key", key: KEY_CODES[event.key] });
};

$("back").onclick = () => act({ kind: "key", key: KEY_CODES.Escape });
$("home").onclick = () => act({ kind: "key", key: HOME });
$("wait").onclick = () => act(null);
$("finish").onclick = () => send("finish");
$("restart").onclick = () => send("restart");

setInterval(() => {
  if (playable && !busy && !document.hidden) send("screen");
}, REFRESH_MILLIS);
send("state");
$("keyboard").focus({ preventScroll: true });
