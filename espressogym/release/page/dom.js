// Everything is built from nodes and never from markup, so text from repositories stays text.

const byId = (id) => document.getElementById(id);

function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "vars") {
      for (const [key, each] of Object.entries(value)) node.style.setProperty(`--${key}`, each);
    } else if (name.startsWith("on")) {
      node.addEventListener(name.slice(2), value);
    } else if (value !== false && value != null) {
      node.setAttribute(name, value === true ? "" : value);
    }
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  dress(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const term = (name, value, title) =>
  html("div", { title }, html("dt", {}, name), html("dd", {}, value));

const numbers = new Intl.NumberFormat("en");
const count = (number) => numbers.format(number);
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power && amount < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

// Wraps what the pattern's one group matches.
const marked = (text, pattern, wrap) =>
  text.split(pattern).map((part, index) => (index % 2 ? wrap(part) : part));
