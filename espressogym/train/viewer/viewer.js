const { plan, summary, results } = JSON.parse(byId("data").textContent);
const ROW = 54;
const OUTCOMES = ["all", "solved", "failed", "fault"];
const outcomeOf = ({ success }) => (success === null ? "fault" : success ? "solved" : "failed");
const figure = (number, digits = 2) => number?.toFixed(digits) ?? "–";
const byName = new Map(results.map((result) => [result.name, result]));
// The address holds the rollout and the step, so that it can be shared.
const state = { outcome: "all", listed: results, result: null, step: 0, rollout: null };
const folded = new Set();

function showFigures() {
  const [low, high] = summary.interval ?? [];
  const [k, passed] = Object.entries(summary.pass_at_k).at(-1) ?? [];
  const figures = [
    low !== undefined && term(`success, ${percent(low)} to ${percent(high)}`, percent(summary.success_rate), "95% interval"),
    k > 1 && term(`pass@${k}`, percent(passed)),
    "exact_match" in summary && term("exact calls", percent(summary.exact_match)),
    term(`reward, ${results.some((each) => each.calls) ? "by call" : plan.reward}`, figure(summary.mean_reward)),
    term("steps", figure(summary.mean_steps, 1)),
    term(`rollouts of ${plural(Object.keys(summary.cases).length, "case")}`, count(summary.episodes)),
    term("invalid actions", count(summary.invalid_actions)),
    term("violations", count(summary.violations)),
    term("faults", count(summary.faults)),
  ];
  dress(byId("figures"), {}, figures);
}

function filter(outcome = state.outcome) {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const found = results.filter((each) => words.every((word) => `${each.goal} ${each.case}`.toLowerCase().includes(word)));
  const having = (wanted) => found.filter((each) => wanted === "all" || outcomeOf(each) === wanted);
  Object.assign(state, { outcome, listed: having(outcome) });
  const button = (each) =>
    html("button", { "aria-pressed": `${each === outcome}`, onclick: () => filter(each) }, `${each} ${count(having(each).length)}`);
  byId("filters").replaceChildren(...OUTCOMES.map(button));
  dress(byId("rollouts"), { vars: { rows: state.listed.length, row: `${ROW}px` } }, []);
  byId("rollout").hidden = !state.listed.length;
  byId("nothing").hidden = Boolean(state.listed.length);
  if (state.listed.length && !state.listed.includes(state.result)) go(state.listed[0], 0);
  showList();
}

// Only the rows in view exist, so thousands cost no more than ten.
function showList() {
  const first = Math.floor(byId("scroller").scrollTop / ROW);
  const row = (result, offset) => {
    const { successes, episodes, faults } = summary.cases[result.case];
    const link = html(
      "a",
      { href: `#${result.name}`, class: outcomeOf(result), title: outcomeOf(result), "aria-current": result === state.result && "true" },
      html("i"),
      html("span", {}, result.goal),
      html("b", {}, figure(result.reward)),
      html("small", {}, `${successes}/${episodes - faults} solved · seed ${result.seed} · ${result.case}`),
    );
    return html("li", { vars: { at: first + offset } }, link);
  };
  byId("rollouts").replaceChildren(...state.listed.slice(first, first + 2 + innerHeight / ROW).map(row));
}

function go(result, step) {
  history.replaceState(null, "", `#${result.name}/${step}`);
  state.step = step;
  if (result === state.result) return showFrame();
  Object.assign(state, { result, rollout: null });
  const scroller = byId("scroller");
  const top = state.listed.indexOf(result) * ROW;
  scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + ROW - scroller.clientHeight);
  showList();
  showFacts(result);
  const missing = () => result === state.result && byId("frame").replaceChildren(html("p", { class: "empty" }, `page/${result.name}.js is missing.`));
  const script = html("script", { src: `page/${encodeURIComponent(result.name)}.js`, onerror: missing, onload: () => script.remove() });
  document.head.append(script);
}

// Each rollout's script calls this.
function receive(name, rollout) {
  if (name !== state.result.name) return;
  state.rollout = rollout;
  showFrame();
}

function showFacts(result) {
  const tag = (text, kind) => html("li", { class: kind }, text);
  const terms = Object.entries(result.breakdown).filter(([, value]) => value);
  byId("goal").textContent = result.goal;
  byId("steps").replaceChildren();
  byId("frame").replaceChildren();
  byId("facts").replaceChildren(
    tag(outcomeOf(result), outcomeOf(result)),
    ...result.violations.map((name) => tag(`broke ${name}`, "failed")),
    tag(`reward ${figure(result.reward)}${terms.length > 1 ? `: ${terms.map(([name, value]) => `${name} ${figure(value)}`).join(", ")}` : ""}`),
    ...[plural(result.steps, "step"), `ended: ${result.ending}`, `${figure(result.seconds, 1)} s`, result.case].map((text) => tag(text)),
  );
}

function showFrame() {
  if (!state.rollout) return;
  const { frames, states, callScores, log } = state.rollout;
  const step = (state.step = Math.max(0, Math.min(state.step, frames.length - 1)));
  const frame = frames[step] ?? {};
  const label = (each, number) => ("valid" in each ? `${number + 1} ${each.action?.kind ?? (each.calls.length ? "call" : "unreadable")}` : "end");
  const button = (each, number) =>
    html("button", { class: each.valid === false && "invalid", "aria-pressed": `${number === step}`, onclick: () => go(state.result, number) }, label(each, number));
  byId("steps").replaceChildren(...frames.map(button));
  byId("steps").children[step]?.scrollIntoView({ block: "nearest", inline: "nearest" });

  const text = (words, kind) => html("pre", { class: kind }, words);
  const part = (title, ...content) => html("section", {}, html("h3", {}, title), content);
  const fold = (title, content) =>
    html("details", { open: !folded.has(title), ontoggle: ({ target }) => folded[target.open ? "delete" : "add"](title) }, html("summary", {}, title), content);
  const message = ({ role, parts }) =>
    html("pre", {}, html("b", {}, role), parts.map((each) => (each.image ? html("img", { src: each.image, alt: "Screenshot" }) : each.text)));
  const checks = Object.entries(states[step + 1] ?? {}).map(([name, now]) => html("li", { class: now }, `${name}: ${now.toLowerCase().replace("_", " ")}`));
  const isLast = step >= frames.length - 1;
  const story = html(
    "div",
    { class: "story" },
    frame.reply != null && part("Reply", text(frame.reply)),
    frame.action && part("Action", text(JSON.stringify(frame.action))),
    frame.calls?.length > 0 && part("Calls", frame.calls.map((call) => text(call))),
    frame.explanation && part("Invalid", text(frame.explanation, "invalid")),
    checks.length > 0 && part(isLast ? "Final checkpoints" : "Checkpoints afterwards", html("ul", { class: "tags" }, checks)),
    isLast && callScores.length > 0 && part("Score of each call", text(callScores.map((each) => figure(each)).join("  "))),
    isLast && state.result.detail && part(state.result.health.replaceAll("_", " "), text(state.result.detail, "invalid"), log && text(log)),
    frame.prompt?.length > 0 && fold("Prompt", frame.prompt.map(message)),
    frame.screen && fold("Elements", text(frame.screen.text)),
  );
  byId("frame").replaceChildren(...(frame.screen ? [drawScreen(frame.screen, frame.touch ?? [])] : []), story);
}

// Without a screenshot, the elements' outlines stand in.
function drawScreen({ size: [width, height], image, elements }, [from, to]) {
  const outline = ([[left, top, right, bottom], words]) => [
    svg("rect", { x: left, y: top, width: right - left, height: bottom - top, rx: 12 }),
    svg("text", { x: left + 16, y: Math.min(top + 60, bottom - 8) }, words.slice(0, 60)),
  ];
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The screen before this step", vars: { shape: width / height } },
    image ? svg("image", { href: image, width, height }) : elements.map(outline),
    to && svg("line", { x1: from[0], y1: from[1], x2: to[0], y2: to[1] }),
    from && svg("circle", { cx: from[0], cy: from[1], r: 56 }),
  );
}

function followAddress() {
  const [name, step] = location.hash.slice(1).split("/");
  if (byName.has(name)) go(byName.get(name), Number.parseInt(step) || 0);
}

addEventListener("keydown", (event) => {
  const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const rows = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const result = state.listed[state.listed.indexOf(state.result) + (rows ?? 0)];
  if (!result || event.altKey || event.metaKey || !(rows || (steps && event.target !== byId("search")))) return;
  event.preventDefault();
  go(result, rows ? 0 : Math.max(0, Math.min(state.step + steps, (state.rollout?.frames.length ?? 1) - 1)));
});
addEventListener("hashchange", followAddress);
addEventListener("resize", showList);
byId("scroller").addEventListener("scroll", showList);
byId("search").addEventListener("input", () => filter());

const address = location.hash;
showFigures();
filter();
history.replaceState(null, "", address || location.hash);
followAddress();
