// The graph page: what is searched for and selected, and the panel that says so in words.
import { Drawing } from "./canvas.js";

const ROOT = new URL("../../", import.meta.url);
const LONGEST_LIST = 50;

function html(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

async function load() {
  const data = await (await fetch(new URL("graph.json", ROOT))).json();
  const claims = data.nodes.map((node) => ({ ...node, status: node.foundation, text: node.label ?? node.insight }));
  const fallen = data.fallen.map((node) => ({ ...node, status: "fallen", text: node.id, tags: [], depends_on: [], weakened_by: [] }));
  const byId = new Map([...claims, ...fallen].map((node) => [node.id, Object.assign(node, { above: [] })]));
  for (const node of byId.values()) {
    node.below = [...node.depends_on, ...node.weakened_by].map((id) => byId.get(id));
    for (const lower of node.below) lower.above.push(node);
  }
  return byId;
}

function reachable(start, direction) {
  const found = new Set(start[direction]);
  for (const node of found) for (const next of node[direction]) found.add(next);
  return [...found];
}

export async function show(container) {
  const byId = await load();
  const nodes = [...byId.values()];
  const [form, panel] = [container.querySelector("form"), container.querySelector("aside")];
  const open = (node) => node.url && location.assign(new URL(node.url, ROOT));
  const drawing = new Drawing(container.querySelector("canvas"), nodes, (node) => (node && node === drawing.selected ? open(node) : select(node)));

  function list(heading, members) {
    const item = (node) => html("li", { className: node.status }, html("button", { onclick: () => select(node, true) }, node.text));
    const more = members.length > LONGEST_LIST ? [html("p", { className: "quiet" }, `And ${members.length - LONGEST_LIST} more.`)] : [];
    return [html("h2", {}, `${heading} (${members.length})`), html("ul", { className: "claims" }, ...members.slice(0, LONGEST_LIST).map(item)), ...more];
  }

  function filter() {
    const words = form.words.value.toLowerCase().split(/\s+/).filter(Boolean);
    const tag = form.tag.value;
    const matches = nodes.filter((node) => (!tag || node.tags.includes(tag)) && words.every((word) => `${node.id} ${node.text}`.toLowerCase().includes(word)));
    const narrowed = tag || words.length;
    Object.assign(drawing, { selected: null, lit: narrowed ? new Set(matches) : null }).redraw();
    panel.replaceChildren(...list(narrowed ? "Matches" : "Claims", matches.filter((node) => node.url).sort((one, other) => other.above.length - one.above.length)));
    return matches;
  }

  function select(node, bringIntoView = false) {
    if (!node) return filter();
    const [below, above] = [reachable(node, "below"), reachable(node, "above")];
    Object.assign(drawing, { selected: node, lit: new Set([node, ...below, ...above]) }).redraw();
    const link = node.url ? html("a", { href: new URL(node.url, ROOT) }, "Open this claim") : "";
    panel.replaceChildren(
      html("p", {}, node.text),
      html("p", { className: "facts" }, html("b", { className: node.status }, node.status), ...["assumed", "disputed", "doubted"].filter((flag) => node[flag]).map((flag) => `${flag} · `), link),
      ...list("Rests on", below),
      ...list("Supports", above),
    );
    panel.scrollTop = 0;
    if (bringIntoView) {
      drawing.fit(drawing.lit.size <= 30 ? [...drawing.lit] : [node]);
      panel.querySelector("a, button")?.focus({ preventScroll: true });
    }
  }

  form.tag.append(...[...new Set(nodes.flatMap((node) => node.tags))].sort().map((tag) => new Option(tag, tag)));
  form.oninput = () => drawing.fit(filter());
  form.onsubmit = (event) => {
    event.preventDefault();
    panel.querySelector("button")?.click();
  };
  form.in.onclick = () => drawing.zoom(1.4);
  form.out.onclick = () => drawing.zoom(1 / 1.4);
  form.fit.onclick = () => drawing.fit();

  const asked = new URLSearchParams(location.search);
  form.tag.value = asked.get("tag") ?? "";
  drawing.fit(filter());
  if (byId.has(asked.get("claim"))) select(byId.get(asked.get("claim")), true);
}
