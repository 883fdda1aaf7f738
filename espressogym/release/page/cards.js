// One card a case.

const goalText = (row) =>
  marked(data.goal[row], /("[^"]*"|\{\{\w+\}\})/, (value) => html("em", {}, value));

const tag = (text, kind) => html("li", { class: kind }, text);

function tagsOf(row) {
  const difficulty = valueOf("difficulty", row);
  return [
    tag(difficulty, `level ${difficulty}`),
    tag(plural(data.steps[row], "step")),
    tag(valueOf("framework", row)),
    valueOf("split", row) === "eval" && tag("eval", "accent"),
    valueOf("proven", row) === "no" && tag("unproven", "warning"),
  ].filter(Boolean);
}

// The first screen, one from the middle, and the last.
function drawPreview(stage, { steps, final }) {
  const all = [...steps.map((step) => step.picture), final].filter(Boolean);
  const few = all.length > 3 ? [all[0], all[all.length >> 1], all.at(-1)] : all;
  stage.append(
    ...few.map((src) => html("img", { loading: "lazy", decoding: "async", alt: "", src })),
  );
  if (!few.length) stage.append(html("span", {}, "No filmstrip"));
}

function card(row, { selected, onOpen, onToggle }) {
  const stage = html("div", { class: "stage", vars: { hue: 20 + facet.app.codes[row] * 137 } });
  detailsOf(row).then(
    (details) => drawPreview(stage, details),
    () => stage.append(html("span", {}, "Cannot load the filmstrip")),
  );
  const app = valueOf("app", row);
  const box = { type: "checkbox", checked: selected, onchange: () => onToggle(row) };
  return html(
    "li",
    { class: "card" },
    stage,
    html("p", { class: "app", title: app }, html("bdi", {}, app)),
    html("h3", {}, html("button", { type: "button", onclick: () => onOpen(row) }, html("span", {}, goalText(row)))),
    html("ul", { class: "tags" }, tagsOf(row)),
    html("input", { ...box, "aria-label": `Select ${data.key[row]}`, title: "In the selection" }),
  );
}
