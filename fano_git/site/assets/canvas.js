// Draws the graph and moves the view. A canvas stays smooth with ten thousand nodes, where SVG does not.
import { MARKS, wrap } from "./text.js";

const CARD = { width: 176, height: 72 };
const PITCH = { x: 192, y: 84 };
const READABLE = 0.4; // the scale below which cards shrink to marks
const SMALLEST_TEXT = 9.5; // pixels on the screen
const MANY_EDGES = 1500;

export class Drawing {
  lit = null; // the nodes that stand out, or null for all
  selected = null;
  #view = { x: 0, y: 0, scale: 1 };
  #pointers = new Map();
  #dragged = 0;
  #frame = 0;

  constructor(canvas, nodes, onPick) {
    Object.assign(this, { canvas, nodes });
    for (const node of nodes) [node.x, node.y] = [node.place[0] * PITCH.x, -node.place[1] * PITCH.y];
    new ResizeObserver(() => this.redraw()).observe(canvas);
    new MutationObserver(() => this.redraw()).observe(document.body, { attributes: true }); // light and dark
    this.#listen(onPick);
  }

  fit(nodes = this.nodes) {
    if (!nodes.length) return;
    const span = (axis) => nodes.reduce(([low, high], node) => [Math.min(low, node[axis]), Math.max(high, node[axis])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = Math.min(1, width / (right - left + 1.2 * PITCH.x), height / (bottom - top + 1.5 * PITCH.y));
    this.#view = { x: width / 2 - ((left + right) / 2) * scale, y: height / 2 - ((top + bottom) / 2) * scale, scale };
    this.redraw();
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const view = this.#view;
    const change = Math.min(2, Math.max(0.002, view.scale * factor)) / view.scale;
    this.#view = { x: x - (x - view.x) * change, y: y - (y - view.y) * change, scale: view.scale * change };
    this.redraw();
  }

  pan(dx, dy) {
    this.#view.x += dx;
    this.#view.y += dy;
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #at({ offsetX, offsetY }) {
    const { x, y, scale } = this.#view;
    const near = (node) => Math.abs(node.x - (offsetX - x) / scale) < PITCH.x / 2 && Math.abs(node.y - (offsetY - y) / scale) < PITCH.y / 2;
    return this.nodes.find(near) ?? null;
  }

  #listen(onPick) {
    const on = (type, handler) => this.canvas.addEventListener(type, handler, { passive: false });
    on("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
      this.#dragged = 0;
    });
    on("pointermove", (event) => this.#move(event));
    for (const type of ["pointerup", "pointercancel"]) on(type, (event) => this.#pointers.delete(event.pointerId));
    on("click", (event) => this.#dragged < 5 && onPick(this.#at(event)));
    on("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
    });
    const keys = {
      ArrowLeft: () => this.pan(60, 0),
      ArrowRight: () => this.pan(-60, 0),
      ArrowUp: () => this.pan(0, 60),
      ArrowDown: () => this.pan(0, -60),
      "+": () => this.zoom(1.3),
      "=": () => this.zoom(1.3),
      "-": () => this.zoom(1 / 1.3),
      Escape: () => onPick(null),
    };
    on("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  #move(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) {
      this.canvas.title = this.#at(event)?.text ?? "";
      this.canvas.style.cursor = this.canvas.title && "pointer";
      return;
    }
    const now = { x: event.offsetX, y: event.offsetY };
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    const distance = (one, two) => Math.hypot(one.x - two.x, one.y - two.y);
    if (other) this.zoom(distance(now, other) / (distance(last, other) || 1), other.x, other.y);
    else this.pan(now.x - last.x, now.y - last.y);
    this.#dragged += distance(now, last);
    this.#pointers.set(event.pointerId, now);
  }

  #draw() {
    const { canvas } = this;
    const { x, y, scale } = this.#view;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.setTransform(...[scale, 0, 0, scale, x, y].map((value) => value * devicePixelRatio));
    const style = getComputedStyle(canvas);
    const names = { solid: "solid", pending: "pending", weakened: "weakened", fallen: "fallen", ink: "md-default-fg-color", paper: "md-default-bg-color" };
    const colours = Object.fromEntries(Object.entries(names).map(([name, variable]) => [name, style.getPropertyValue(`--${variable}`)]));
    const margin = PITCH.x * scale;
    const inView = (node) => Math.abs(node.x * scale + x - width / 2) < width / 2 + margin && Math.abs(node.y * scale + y - height / 2) < height / 2 + margin;
    const visible = this.nodes.filter(inView);

    const edges = this.nodes.flatMap((upper) => upper.below.filter((lower) => inView(upper) || inView(lower)).map((lower) => [upper, lower]));
    const stressed = this.lit ? edges.filter((ends) => ends.every((node) => this.lit.has(node))) : [];
    pen.strokeStyle = colours.ink;
    // Thousands of edges at once are a fog, and slow: they appear on zooming in or on choosing a claim.
    if (edges.length < MANY_EDGES) this.#edges(pen, edges, this.lit ? 0.07 : 0.3);
    this.#edges(pen, stressed.slice(0, MANY_EDGES), 0.75);
    const size = Math.max(13, SMALLEST_TEXT / scale);
    pen.font = `${size}px ${style.fontFamily}`;
    pen.textAlign = "center";
    for (const node of visible) {
      pen.globalAlpha = !this.lit || this.lit.has(node) ? 1 : 0.18;
      if (scale < READABLE) this.#mark(pen, node, colours);
      else this.#card(pen, node, colours, size);
    }
  }

  #edges(pen, edges, alpha) {
    const inset = this.#view.scale < READABLE ? 0 : CARD.height / 2;
    Object.assign(pen, { globalAlpha: alpha, lineWidth: 1 / Math.min(1, this.#view.scale) });
    for (const [upper, lower] of edges) {
      const middle = (upper.y + lower.y) / 2;
      pen.setLineDash(lower.status === "fallen" ? [5 * pen.lineWidth] : []);
      pen.beginPath();
      pen.moveTo(upper.x, upper.y + inset);
      pen.bezierCurveTo(upper.x, middle, lower.x, middle, lower.x, lower.y - inset);
      pen.stroke();
    }
    pen.setLineDash([]);
  }

  #mark(pen, node, colours) {
    const { x, y, status } = node;
    const radius = node === this.selected ? Math.max(44, 7 / this.#view.scale) : 32;
    pen.fillStyle = pen.strokeStyle = colours[status];
    pen.beginPath();
    if (status === "solid") pen.arc(x, y, radius, 0, 2 * Math.PI);
    else if (status === "pending") pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    else if (status === "weakened") for (const [dx, dy] of [[0, -1], [1.1, 1], [-1.1, 1]]) pen.lineTo(x + dx * radius, y + dy * radius);
    else for (const [dx, dy] of [[-1, -1], [1, 1], [0, 0], [1, -1], [-1, 1]]) pen.lineTo(x + dx * radius, y + dy * radius);
    pen.lineWidth = radius / 3;
    if (status === "fallen") pen.stroke();
    else pen.fill();
  }

  #card(pen, node, colours, size) {
    const alpha = pen.globalAlpha;
    pen.beginPath();
    pen.roundRect(node.x - CARD.width / 2, node.y - CARD.height / 2, CARD.width, CARD.height, 7);
    for (const [fillStyle, globalAlpha] of [[colours.paper, 1], [colours[node.status], 0.12 * alpha]]) Object.assign(pen, { fillStyle, globalAlpha }).fill();
    Object.assign(pen, { globalAlpha: alpha, strokeStyle: colours[node.status], lineWidth: node === this.selected ? 4 : 1.3 }).stroke();
    pen.fillStyle = colours.ink;
    const leading = size * 1.12;
    const lines = wrap(`${MARKS[node.status]} ${node.text}`, Math.floor((2.05 * CARD.width) / size), Math.floor(CARD.height / leading));
    lines.forEach((line, n) => pen.fillText(line, node.x, node.y + size / 3 + (n - (lines.length - 1) / 2) * leading, CARD.width - 8));
  }
}
