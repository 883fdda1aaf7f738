// The filter lists.

const FIRST_VALUES = 6;
const MORE_VALUES = 40;

function drawFacets(onChange) {
  const focused = document.activeElement?.dataset.control;
  byId("facets").replaceChildren(...facets.map((each) => facetList(each, onChange)));
  // Drawing anew must not throw a keyboard user out of the list.
  const controls = [...byId("facets").querySelectorAll("[data-control]")];
  const same = controls.find((node) => node.dataset.control === focused);
  const near = controls.findLast((node) => focused?.startsWith(`${node.name}:`));
  (same ?? near)?.focus();
}

function facetList(each, onChange) {
  const { values, counts, chosen } = each;
  each.limit ??= FIRST_VALUES;
  const fullest = values.toSorted((a, b) => counts.get(b) - counts.get(a)).slice(0, each.limit);
  const shown = new Set([...fullest, ...chosen]);
  const hidden = values.length - shown.size;
  const onclick = () => {
    each.limit += MORE_VALUES;
    drawFacets(onChange);
  };
  return html(
    "fieldset",
    {},
    html("legend", {}, TITLES[each.name]),
    values.filter((value) => shown.has(value)).map((value) => facetValue(each, value, onChange)),
    hidden > 0 &&
      html(
        "button",
        { type: "button", class: "link", "data-control": `${each.name}:`, onclick },
        `${count(hidden)} more`,
      ),
  );
}

function facetValue({ name, chosen, counts }, value, onChange) {
  const onchange = () => {
    if (!chosen.delete(value)) chosen.add(value);
    onChange();
  };
  const box = { type: "checkbox", name, value, "data-control": `${name}:${value}`, onchange };
  return html(
    "label",
    { title: value, class: counts.get(value) ? null : "spent" },
    html("input", { ...box, checked: chosen.has(value) }),
    // A long name loses its start, since names differ at their end.
    html("span", {}, html("bdi", {}, value)),
    html("small", {}, count(counts.get(value))),
  );
}
