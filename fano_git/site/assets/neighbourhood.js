// A claim between what it rests on and what rests on it, drawn from the page's own lists.
import { MARKS, wrap } from "./text.js";

const HEIGHT = 58;
const GAP = 34;

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

/** MathML's own text would turn 2¹⁰ into 210. */
function words(element) {
  const copy = element.cloneNode(true);
  for (const formula of copy.querySelectorAll("math")) formula.replaceWith(formula.getAttribute("alttext"));
  return copy.textContent;
}

function listed(id, most) {
  const nodes = [...document.querySelectorAll(`#${id} > li`)].map((item) => ({
    status: item.className,
    text: words(item.firstElementChild),
    href: item.querySelector("a")?.href,
  }));
  if (nodes.length <= most) return nodes;
  return [...nodes.slice(0, most - 1), { status: "fallen", more: true, text: `${nodes.length - most + 1} more`, href: `#${id}` }];
}

function card({ status, text, href, here, more, x, y, width }) {
  const lines = wrap(more ? text : `${MARKS[status]} ${text}`, Math.floor(width / 7.2), 3);
  return svg(
    href ? "a" : "g",
    { class: here ? `${status} here` : status, href, tabindex: href && -1 },
    svg("rect", { x: x - width / 2, y, width, height: HEIGHT, rx: 6 }),
    ...lines.map((line, n) => svg("text", { x, y: y + HEIGHT / 2 + 4 + (n - (lines.length - 1) / 2) * 15 }, line)),
  );
}

export function show(figure) {
  const width = figure.clientWidth;
  const most = Math.max(2, Math.floor(width / 170));
  const heading = document.querySelector("h1.claim");
  const here = { status: heading.dataset.status, text: words(heading), here: true };
  const rows = [listed("above", most), [here], listed("beneath", most)].filter((row) => row.length);
  rows.forEach((row, level) => {
    const pitch = Math.min(290, width / row.length);
    row.forEach((node, n) =>
      Object.assign(node, { x: width / 2 + (n - (row.length - 1) / 2) * pitch, y: 2 + level * (HEIGHT + GAP), width: pitch - 10 }),
    );
  });
  const edges = rows.flat().filter((node) => node !== here).map((node) => {
    const [upper, lower] = node.y < here.y ? [node, here] : [here, node];
    const middle = lower.y - GAP / 2;
    const d = `M${upper.x} ${upper.y + HEIGHT}C${upper.x} ${middle} ${lower.x} ${middle} ${lower.x} ${lower.y}`;
    return svg("path", { d, class: node.status });
  });
  const viewBox = `0 0 ${width} ${rows.length * (HEIGHT + GAP) - GAP + 4}`;
  const label = "This claim, with its foundations below it and what rests on it above. The lists that follow say the same.";
  figure.append(svg("svg", { viewBox, role: "img", "aria-label": label }, ...edges, ...rows.flat().map(card)));
}
