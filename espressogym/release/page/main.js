// Ties the parts together. The address holds the filters, so that a view can be shared.

const PAGE_SIZE = 24;
const leftOut = new Set();
let matching = [];

const selected = () => (leftOut.size ? matching.filter((row) => !leftOut.has(row)) : matching);

function refresh() {
  matching = filterRows(byId("search").value, byId("distinct").checked);
  drawFacets(refresh);
  drawSelection();
  byId("cards").replaceChildren();
  byId("empty").hidden = matching.length > 0;
  showMore();
  writeAddress();
}

function drawSelection() {
  const totals = totalsOf(selected());
  drawTotals(totals);
  drawShares(totals);
  byId("hint").replaceChildren();
}

function showMore() {
  const shown = byId("cards").children.length;
  const onToggle = (row) => {
    if (!leftOut.delete(row)) leftOut.add(row);
    drawSelection();
  };
  const cards = matching
    .slice(shown, shown + PAGE_SIZE)
    .map((row) => card(row, { selected: !leftOut.has(row), onOpen: open, onToggle }));
  byId("cards").append(...cards);
  const left = matching.length - shown - cards.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${count(left)} left)`;
  return cards;
}

function open(row) {
  inspect(row);
  writeAddress();
}

function step(direction) {
  const at = matching.indexOf(inspected) + direction;
  if (matching.length) open(matching.at(at % matching.length));
}

function writeAddress() {
  const query = new URLSearchParams();
  if (byId("search").value) query.set("search", byId("search").value);
  if (byId("distinct").checked) query.set("distinct", "yes");
  for (const { name, chosen } of facets) for (const value of chosen) query.append(name, value);
  if (!query.has("proven")) query.set("proven", "any");
  if (byId("inspector").open) query.set("case", data.key[inspected]);
  history.replaceState(null, "", `#${query}`);
}

function applyAddress(fragment) {
  const query = new URLSearchParams(fragment);
  if (!query.has("proven")) query.set("proven", "yes");
  byId("search").value = query.get("search") ?? "";
  byId("distinct").checked = query.has("distinct");
  for (const each of facets) {
    each.chosen = new Set(query.getAll(each.name).filter((value) => each.values.includes(value)));
  }
  leftOut.clear();
  refresh();
  const row = data.key.indexOf(query.get("case"));
  if (row >= 0) open(row);
}

function exportSelection() {
  const folder = new URL(".", location.href);
  folder.username = folder.password = "";
  const cases = selected().map((row) => data.key[row]);
  const selection = { format: 1, release: folder.href, catalog: data.catalog, cases };
  const file = new Blob([JSON.stringify(selection, null, 2), "\n"], { type: "application/json" });
  html("a", { href: URL.createObjectURL(file), download: "selection.json" }).click();
  byId("hint").replaceChildren(
    `${plural(cases.length, "case")} pinned. Next: `,
    html("code", {}, "espressogym pull selection.json"),
  );
}

const handlers = {
  search: { oninput: refresh },
  distinct: { onchange: refresh },
  reset: { onclick: () => applyAddress("") },
  more: { onclick: () => showMore()[0].querySelector("button").focus({ preventScroll: true }) },
  export: { onclick: exportSelection },
  previous: { onclick: () => step(-1) },
  next: { onclick: () => step(1) },
  close: { onclick: () => byId("inspector").close() },
  skip: {
    onclick: (event) => {
      event.preventDefault();
      byId("results").focus();
    },
  },
  inspector: {
    onclose: writeAddress,
    onclick: ({ target, currentTarget }) => target === currentTarget && target.close(),
    onkeydown: ({ key, target, altKey }) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (direction && !altKey && !target.closest(".filmstrip")) step(direction);
    },
  },
};
for (const [id, events] of Object.entries(handlers)) dress(byId(id), events, []);
addEventListener("hashchange", () => applyAddress(location.hash.slice(1)));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search") || byId("inspector").open) return;
  event.preventDefault();
  byId("search").focus();
});
const wide = matchMedia("(min-width: 860px)");
wide.onchange = () => (byId("filters").open = wide.matches);
wide.onchange();

drawOverview();
applyAddress(location.hash.slice(1));
