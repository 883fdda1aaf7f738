// The table of all cases, in columns, and the filters over it. It follows store/filters.py.

const data = JSON.parse(byId("data").textContent);
const caseCount = data.key.length;

const TITLES = {
  proven: "Proven solvable",
  project: "Project",
  app: "App",
  framework: "Framework",
  difficulty: "Difficulty",
  split: "Split",
  device: "Device",
  licence: "Licence",
};
const FIXED_ORDER = ["yes", "no", "easy", "medium", "hard", "train", "eval"];

// A row's code stands for its set of values: a case may have qualified on several devices.
function makeFacet(name) {
  const { sets, codes } = data.facets[name];
  const facet = { name, sets, codes: Uint32Array.from(codes), chosen: new Set() };
  const totals = tally(facet, countCodes(facet, codes.keys()));
  const fixed = (value) => FIXED_ORDER.indexOf(value);
  facet.values = [...totals.keys()].sort(
    (a, b) => fixed(a) - fixed(b) || totals.get(b) - totals.get(a) || (a < b ? -1 : 1),
  );
  return facet;
}

function countCodes(facet, rows) {
  const counts = new Uint32Array(facet.sets.length);
  for (const row of rows) counts[facet.codes[row]]++;
  return counts;
}

function tally(facet, countsByCode) {
  const counts = new Map();
  facet.sets.forEach((values, code) => {
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + countsByCode[code]);
  });
  return counts;
}

const facets = Object.keys(TITLES).map(makeFacet);
const facet = Object.fromEntries(facets.map((each) => [each.name, each]));
const valueOf = (name, row) => facet[name].sets[facet[name].codes[row]].join(", ");
const haystacks = data.goal.map((goal, row) =>
  `${goal} ${data.key[row]} ${valueOf("app", row)}`.toLowerCase(),
);
const clusterSizes = new Uint32Array(caseCount);
for (const cluster of data.cluster) clusterSizes[cluster]++;

// Apps take turns, so that the first screen shows what variety there is.
const byTurn = [];
const turns = new Uint32Array(facet.app.sets.length);
facet.app.codes.forEach((app, row) => (byTurn[turns[app]++] ??= []).push(row));
const displayOrder = byTurn.flat();

// Gives the matching rows. A value's count is what choosing it alone in its facet would leave.
function filterRows(search, onePerCluster) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const codes = facets.map((each) => each.codes);
  const counts = facets.map((each) => new Uint32Array(each.sets.length));
  const admits = facets.map(({ sets, chosen }) =>
    Uint8Array.from(sets, (values) => !chosen.size || values.some((value) => chosen.has(value))),
  );
  const seen = new Uint8Array(caseCount);
  const matches = new Uint8Array(caseCount);
  next: for (let row = 0; row < caseCount; row++) {
    let failing = -1;
    for (let at = 0; at < codes.length; at++) {
      if (admits[at][codes[at][row]]) continue;
      if (failing >= 0) continue next;
      failing = at;
    }
    for (const word of words) if (!haystacks[row].includes(word)) continue next;
    if (failing >= 0) {
      counts[failing][codes[failing][row]]++;
      continue;
    }
    for (let at = 0; at < codes.length; at++) counts[at][codes[at][row]]++;
    matches[row] = !(onePerCluster && seen[data.cluster[row]]);
    seen[data.cluster[row]] = 1;
  }
  facets.forEach((each, at) => (each.counts = tally(each, counts[at])));
  return displayOrder.filter((row) => matches[row]);
}

function totalsOf(rows) {
  const clusters = new Uint8Array(caseCount);
  const builds = new Uint8Array(data.builds.length);
  const parts = new Uint8Array(data.partSizes.length);
  let bytes = 0;
  let clusterCount = 0;
  for (const row of rows) {
    bytes += data.size[row];
    clusterCount += 1 - clusters[data.cluster[row]];
    clusters[data.cluster[row]] = 1;
    if (builds[data.build[row]]) continue;
    builds[data.build[row]] = 1;
    for (const part of data.builds[data.build[row]]) {
      if (!parts[part]) bytes += data.partSizes[part];
      parts[part] = 1;
    }
  }
  const present = (each) => [...tally(each, countCodes(each, rows))].filter(([, cases]) => cases);
  const [projects, apps] = [facet.project, facet.app].map((each) =>
    present(each).sort((a, b) => b[1] - a[1]),
  );
  return { cases: rows.length, apps, clusters: clusterCount, bytes, projects };
}
