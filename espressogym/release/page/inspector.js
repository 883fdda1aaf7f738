// All about one case.

const ROLES = {
  terminal: "Decides success",
  progress: "Progress",
  invariant: "Must always hold",
};
let inspected = null;

async function inspect(row) {
  inspected = row;
  byId("key").textContent = data.key[row];
  byId("goal").replaceChildren(...goalText(row));
  const twins = clusterSizes[data.cluster[row]] - 1;
  const rate = data.pass_rate[row];
  byId("facts").replaceChildren(
    ...tagsOf(row),
    ...(rate === null ? [] : [tag(`${percent(rate)} pass rate`)]),
    tag(twins ? `${plural(twins, "other case")} in its cluster` : "alone in its cluster"),
  );
  if (!byId("inspector").open) byId("inspector").showModal();
  const parts = await detailsOf(row).then(
    (details) => describe(row, details),
    (error) => [html("p", { class: "empty" }, error.message)],
  );
  if (inspected === row) byId("details").replaceChildren(...parts);
}

const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);

function describe(row, details) {
  return [
    section("Golden trace", filmstrip(details)),
    html(
      "div",
      { class: "columns" },
      html(
        "div",
        {},
        section("Assertions", details.checkpoints.map((each) => assertion(each, details.test))),
        section("Provenance", provenance(row, details)),
      ),
      section("Receipts", receipts(details.receipts)),
    ),
  ];
}

function filmstrip({ steps, final }) {
  if (!steps.length) return html("p", { class: "note" }, "No trace was recorded.");
  const frames = [...steps, ...(final ? [{ picture: final, text: "Solved" }] : [])];
  return html(
    "ol",
    { class: "filmstrip", tabindex: 0, "aria-label": "Steps" },
    frames.map((step, index) =>
      html(
        "li",
        { class: step.kind ? null : "solved" },
        step.picture && screen(step, index),
        html("p", {}, html("b", {}, step.kind ? index + 1 : "✓"), html("span", {}, step.text)),
      ),
    ),
  );
}

function screen(step, index) {
  const onload = ({ target }) => target.after(gestureMark(step, target));
  const alt = step.kind ? `The screen before step ${index + 1}` : "The last screen";
  return html(
    "a",
    { class: "phone", href: step.picture, target: "_blank", tabindex: -1 },
    html("img", { src: step.picture, alt, decoding: "async", onload }),
  );
}

function gestureMark({ kind, at, to, bounds }, { naturalWidth: width, naturalHeight: height }) {
  const marks = [];
  if (bounds && kind !== "key" && kind !== "swipe") {
    const [x, y, right, bottom] = bounds;
    marks.push(svg("rect", { x, y, width: right - x, height: bottom - y, rx: width / 60 }));
  }
  if (kind === "swipe") marks.push(svg("line", { x1: at[0], y1: at[1], x2: to[0], y2: to[1] }));
  if (kind && kind !== "key" && kind !== "type") {
    marks.push(svg("circle", { cx: at[0], cy: at[1], r: width / 22 }));
  }
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, marks);
}

function assertion({ id, role, description, after, anchor, source, line }, test) {
  const code = marked(source, /("(?:[^"\\\n]|\\.)*"|\b\w+(?=\())/, (token) =>
    html("span", { class: token.startsWith('"') ? "string" : "call" }, token),
  );
  const notes = [
    description,
    after && `Counts only after ${after}.`,
    anchor?.shows.length && `The screen must also show: ${anchor.shows.join("; ")}.`,
    anchor?.hides.length && `It must not show: ${anchor.hides.join("; ")}.`,
  ];
  return html(
    "figure",
    { class: `assertion ${role}` },
    html(
      "figcaption",
      {},
      html("b", {}, id),
      html("span", {}, ROLES[role]),
      html("small", {}, `${test.path.split("/").at(-1)}:${line}`),
    ),
    html("pre", {}, html("code", {}, code)),
    notes.filter(Boolean).map((note) => html("p", { class: "note" }, note)),
  );
}

function receipts(all) {
  const devices = [...new Set(all.map((receipt) => receipt.device))];
  const line = ({ gate, passed, detail, episodes, seconds }) =>
    html(
      "li",
      { class: passed ? "passed" : "failed" },
      html("i", { role: "img", "aria-label": passed ? "passed" : "failed" }, passed ? "✓" : "✕"),
      html("b", {}, gate),
      html("small", {}, `${plural(episodes, "episode")} · ${seconds.toFixed(1)} s`),
      detail && html("p", {}, detail),
    );
  return devices.map((device) => [
    html("ul", { class: "receipts" }, all.filter((each) => each.device === device).map(line)),
    html("p", { class: "note" }, device),
  ]);
}

function provenance(row, { provenance: made, test, bundle, flags }) {
  const { origin, licence } = made;
  const link = (href, text) => html("a", { href, target: "_blank", rel: "noreferrer" }, text);
  const facts = {
    App: valueOf("app", row),
    Test: `${test.class_name}#${test.method}`,
    File: test.path,
    Source: /^https?:\/\//.test(origin.url) ? link(origin.url, origin.url) : origin.url ?? origin.name,
    Commit: origin.commit && origin.commit + (origin.modified ? ", with uncommitted changes" : ""),
    Changes: made.patch && link(made.patch, "The patch that was built"),
    Licence: valueOf("licence", row) + (licence.redistributable ? "" : `. ${licence.note}`),
    Split: valueOf("split", row),
    Flags: flags.join(", "),
    Repairs: made.repairs.join("\n") || "none",
    Toolchain: Object.entries(made.toolchain).map((pair) => pair.join(" ")).join(" · "),
    Labeller: made.labeller,
    Generator: `EspressoGym ${made.espressogym} ${made.generator.slice(0, 12)}`,
    Bundle: bundle,
  };
  const known = Object.entries(facts).filter(([, value]) => value);
  return html("dl", { class: "provenance" }, known.map(([name, value]) => term(name, value)));
}
