// Sends what the user does to the server, one request at a time, and shows the frame that comes back.
const $ = (id) => document.getElementById(id);
const POLL_MS = 400, STEPS = 1000;
const waiting = [];
let frame = null, isBusy = false;

// A slider's move takes the place of its own earlier one that is still waiting, so a fast drag never lags.
function send(action, errorBox = $("message")) {
  const last = waiting.at(-1)?.action;
  if (last && "near" in last && "near" in action && last.name === action.name) last.near = action.near;
  else waiting.push({ action, errorBox });
  sendNext();
}

async function sendNext() {
  if (isBusy || !waiting.length) return;
  isBusy = true;
  const { action, errorBox } = waiting.shift();
  try {
    const response = await fetch("act", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(action) });
    const answer = await response.json();
    if (action.do !== "poll") errorBox.textContent = "";
    if (answer.error) errorBox.textContent = answer.error;
    else if (answer.title) show(answer);
  } catch {
    $("message").textContent = "rfopt did not answer, so this page may be out of date. Look at its terminal.";
  }
  isBusy = false;
  sendNext();
}

const isLogarithmic = (knob) => knob.low > 0 && knob.high > 5 * knob.low;
const valueAt = (knob, share) => (isLogarithmic(knob) ? knob.low * (knob.high / knob.low) ** share : knob.low + share * (knob.high - knob.low));
const shareOf = (knob) => (isLogarithmic(knob) ? Math.log(knob.value / knob.low) / Math.log(knob.high / knob.low) : (knob.value - knob.low) / (knob.high - knob.low));

function knobRow({ name, label }) {
  const row = $("knob").content.firstElementChild.cloneNode(true);
  const [slider, box, lock] = row.querySelectorAll("input"), error = row.querySelector(".error");
  row.querySelector("b").textContent = label;
  [[slider, `${label} slider`], [box, label], [lock, `Lock ${label}`]].forEach(([input, text]) => input.setAttribute("aria-label", text));
  slider.oninput = () => {
    const near = valueAt(frame.knobs.find((knob) => knob.name === name), slider.value / STEPS);
    send({ do: "set", name, near, continues: "dragging" in slider.dataset }, error);
    slider.dataset.dragging = "";
  };
  slider.onchange = () => delete slider.dataset.dragging;
  box.onchange = () => send({ do: "set", name, value: box.value }, error);
  box.onkeydown = slider.onkeydown = (event) => {
    const sideways = event.target === slider ? { ArrowRight: 1, ArrowLeft: -1 } : {};
    const step = { ArrowUp: 1, ArrowDown: -1, ...sideways }[event.key];
    if (!step) return;
    event.preventDefault();
    delete box.dataset.typing;
    send({ do: "set", name, step }, error);
  };
  lock.onchange = () => send({ do: "lock", name }, error);
  return row;
}

function goalRow({ label }, index) {
  const row = $("goal").content.firstElementChild.cloneNode(true), [limit, band] = row.querySelectorAll("input");
  row.querySelector("b").textContent = label;
  limit.setAttribute("aria-label", `Limit of ${label}`);
  band.setAttribute("aria-label", `Band of ${label}`);
  row.onchange = () => send({ do: "goal", index, limit: limit.value, band: band.value }, row.querySelector(".error"));
  return row;
}

// Rows are made again only when their labels change, so that the focus and a drag survive each frame.
function rowsOf(holder, items, makeRow) {
  const key = JSON.stringify(items.map((item) => item.label));
  if (holder.dataset.key !== key) holder.replaceChildren(...items.map(makeRow));
  holder.dataset.key = key;
  return items.map((item, k) => [item, holder.children[k].querySelectorAll("input")]);
}

function fillSelect(select, texts, isNeeded) {
  const chosen = select.selectedIndex;
  rowsOf(select, texts.map((label) => ({ label })), ({ label }) => new Option(label, label));
  select.selectedIndex = Math.min(Math.max(chosen, 0), texts.length - 1);
  select.hidden = !isNeeded;
}

// A box that is being typed in keeps its text, whatever frame arrives meanwhile.
document.addEventListener("input", ({ target }) => (target.dataset.typing = ""));
for (const event of ["change", "focusout"]) document.addEventListener(event, ({ target }) => delete target.dataset.typing);
const write = (input, text) => "typing" in input.dataset || (input.value = text);

function show(next) {
  frame = next;
  document.title = `${frame.title} - rfopt`;
  $("verdict").textContent = frame.verdict;
  $("verdict").className = frame.met ? "met" : "missed";
  $("message").textContent = frame.job ? `Optimizing: ${frame.job.task}` : frame.message;
  $("schematic").innerHTML = frame.schematic; // the server's template escapes every name in it
  for (const [knob, [slider, box, lock]] of rowsOf($("knobs"), frame.knobs, knobRow)) {
    if (!("dragging" in slider.dataset)) slider.value = STEPS * shareOf(knob);
    slider.setAttribute("aria-valuetext", knob.text);
    write(box, knob.text);
    lock.checked = knob.locked;
  }
  for (const [goal, [limit, band]] of rowsOf($("goals"), frame.goals, goalRow)) {
    write(limit, goal.limit);
    write(band, goal.band);
    limit.disabled = !goal.limit;
  }
  showControls();
  showPlots();
}

function showControls() {
  fillSelect($("mode"), frame.modes, frame.modes.length);
  $("mode").value = frame.mode;
  fillSelect($("state"), ["All states", ...frame.states], frame.states.length);
  fillSelect($("choice"), ["Other designs", ...frame.choices], frame.choices.length);
  fillSelect($("index"), [...(frame.elements ?? []), "the load"], true);
  $("parts").hidden = !frame.elements;
  $("spread-label").hidden = frame.spread === null;
  $("spread").checked = frame.spread;
  $("keep").textContent = frame.has_kept ? "Drop trace" : "Keep trace";
  $("undo").disabled = !frame.can_undo;
  $("optimize").textContent = frame.job ? "Stop" : "Optimize";
  $("progress").hidden = !frame.job;
  $("progress").value = frame.job?.share ?? 0;
}

function showPlots() {
  const chosen = $("state").selectedIndex, isShown = (state) => chosen <= 0 || state === chosen - 1;
  $("panels").replaceChildren(...frame.panels.map((panel) => drawPanel(panel, isShown)));
  drawSmith($("smith"), frame.smith, isShown);
  $("caption").textContent = frame.smith.caption;
}

for (const name of ["keep", "undo", "save"]) $(name).onclick = () => send({ do: name });
$("optimize").onclick = () => send({ do: frame.job ? "stop" : "optimize" });
$("mode").onchange = () => send({ do: "view", mode: $("mode").value });
$("spread").onchange = () => send({ do: "view", spread: $("spread").checked });
$("state").onchange = showPlots;
$("choice").onchange = () => $("choice").selectedIndex && send({ do: "pick", name: $("choice").value });
$("parts").onsubmit = (event) => {
  event.preventDefault();
  const action = { do: event.submitter.value, index: $("index").selectedIndex, place: $("place").value, value: $("part").value };
  send(action, $("parts").querySelector(".error"));
};
const poll = () => isBusy || waiting.length || send({ do: "poll", seen: frame?.revision });
setInterval(poll, POLL_MS);
poll();
