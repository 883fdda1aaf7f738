// The figures and the two charts.

const STAGES = {
  tests: "All tests",
  ui: "Act on the UI",
  strict: "Act, then assert",
  labelled: "Labelled",
  built: "Built",
  qualified: "Passed the gates",
  proven: "Proven solvable",
};
const SLICES = 6;

function drawOverview() {
  const { statistics, recipe } = data;
  byId("pin").textContent = data.catalog.sha256.slice(0, 12);
  byId("figures").append(
    term("cases", count(statistics.cases)),
    term("apps", count(statistics.apps)),
    term("clusters", count(statistics.clusters), "Distinct tasks, whatever their data"),
    term("duplicates", percent(statistics.duplicate_rate), "Cases beyond each cluster's first"),
    term("in all", size(statistics.bytes)),
  );
  byId("funnel").append(
    ...Object.entries(STAGES).map(([stage, title], index) =>
      html(
        "li",
        { vars: { share: statistics.funnel[stage] / statistics.funnel.tests, depth: index / 6 } },
        html("span", {}, title),
        html("i"),
        html("b", {}, count(statistics.funnel[stage])),
      ),
    ),
  );
  const measured = statistics.difficulty_measured;
  byId("method").textContent =
    `Clusters come from ${statistics.clustering}. Train and eval share no ${recipe.split_by}. ` +
    `Difficulty follows ${measured ? `pass rates for ${plural(measured, "case")}, and else ` : ""}` +
    "the length of the golden trace. No project is capped.";
}

function drawShares({ cases, ...groups }) {
  // One project's share says nothing, but those of its apps do.
  const unit = data.statistics.projects > 1 ? "project" : "app";
  const owners = groups[`${unit}s`];
  byId("shares-title").textContent = `${TITLES[unit]} shares`;
  const named = owners.length > SLICES + 1 ? SLICES : owners.length;
  const slices = owners.slice(0, named).map(([name, own], at) => [name, own, `var(--c${at})`]);
  const rest = cases - slices.reduce((sum, [, own]) => sum + own, 0);
  if (rest) slices.push([`${count(owners.length - named)} others`, rest, "var(--rest)"]);
  const squares = owners.reduce((sum, [, own]) => sum + own ** 2, 0);
  byId("concentration").textContent = cases
    ? `Of the selection · inverse HHI ${(cases ** 2 / squares).toFixed(1)}`
    : "Nothing is selected";

  const gap = slices.length > 1 ? 0.6 : 0;
  const circle = { cx: 60, cy: 60, r: 50, pathLength: 100 };
  let start = 0;
  const arcs = slices.map(([, own, colour]) => {
    const length = (100 * own) / cases;
    const dashes = `0 ${start} ${Math.max(length - gap, 0.2)} 100`;
    start += length;
    return svg("circle", { ...circle, "stroke-dasharray": dashes, vars: { colour } });
  });
  byId("ring").replaceChildren(
    ...(cases ? arcs : [svg("circle", { ...circle, vars: { colour: "var(--line)" } })]),
    svg("text", { x: 60, y: 62, class: "amount" }, count(owners.length)),
    svg("text", { x: 60, y: 76 }, owners.length === 1 ? unit : `${unit}s`),
  );
  byId("legend").replaceChildren(
    ...slices.map(([name, own, colour]) =>
      html(
        "li",
        { vars: { colour } },
        html("span", { title: name }, name),
        html("small", {}, count(own)),
        html("b", {}, percent(own / cases)),
      ),
    ),
  );
}

function drawTotals({ cases, apps, clusters, bytes, projects }) {
  const [largest, own] = projects[0] ?? [];
  byId("totals").replaceChildren(
    term("cases", count(cases)),
    term("apps", count(apps.length)),
    term("clusters", count(clusters)),
    term("to pull", size(bytes), "At most, into an empty cache"),
    term("largest share", percent(cases && own / cases), largest && `Project ${largest}`),
  );
  byId("export").disabled = !cases;
}
