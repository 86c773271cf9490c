// Draws the graph that the page carries, and again when that changes. Between changes it does nothing.
import { arrange, NODE_HEIGHT } from "./graph_layout.js";
import { panAndZoom } from "./graph_view.js";

const LANE = 3;

const [figure, viewport, sheet, edges, caption, zoom] = ["graph", "viewport", "sheet", "edges", "caption", "zoom"].map(
  (id) => document.getElementById(id),
);
const hint = caption.textContent;
const hiddenTypes = new URLSearchParams(location.search).get("hide")?.split(",") ?? [];
const links = new Map();
let drawn, layout;

function draw() {
  const source = document.getElementById("drawing").dataset.graph;
  if (source === drawn) return;
  const graph = JSON.parse((drawn = source));
  layout = arrange(graph, hiddenTypes, layout);
  figure.hidden = zoom.hidden = !graph.nodes.length;
  Object.assign(sheet.style, { width: `${layout.width}px`, height: `${layout.height}px` });
  for (const [id, link] of links) {
    if (layout.boxes.has(id)) continue;
    links.delete(id);
    link.remove();
  }
  // Tab goes down each column in turn. Nodes that stay keep their order, and so the focus.
  const order = ({ id }) => 10_000 * layout.boxes.get(id).column + layout.boxes.get(id).row;
  let previous = edges;
  for (const node of graph.nodes.toSorted((one, other) => order(one) - order(other))) {
    if (!links.has(node.id)) previous.after(newLink(node, node.id === graph.focus?.id));
    previous = fill(links.get(node.id), node);
  }
  edges.replaceChildren(...graph.edges.map(line));
  trace(sheet.querySelector(".node:hover, .node:focus"));
}

function newLink(node, isCentre) {
  const link = document.createElement("a");
  const address = new URL(location);
  address.searchParams.set("focus", node.type === "flag" ? `task:${node.subject}` : node.id);
  Object.assign(link, { href: address, className: `node ${node.type}`, draggable: false });
  link.ariaCurrent = isCentre ? "true" : null;
  link.dataset.id = node.id;
  link.innerHTML = '<i class="sign"></i><span><bdi></bdi></span><small></small>';
  const { x, y, width } = layout.boxes.get(node.id);
  Object.assign(link.style, { left: `${x}px`, top: `${y}px`, width: `${width}px` });
  links.set(node.id, link);
  return link;
}

function fill(link, { id, type, label, state }) {
  link.dataset.state = state;
  link.querySelector("bdi").textContent = label;
  link.querySelector("small").textContent = state;
  link.querySelector("small").hidden = !state;
  const name = type[0].toUpperCase() + type.slice(1);
  const count = layout.near.get(id).size;
  link.ariaLabel = `${name}${state && `, ${state}`}: ${label} (${count} ${count === 1 ? "link" : "links"})`;
  return link;
}

function line(ends) {
  const [from, to] = ends.map((id) => layout.boxes.get(id));
  const [x1, y1, x2, y2] = [from.x + from.width, from.y + NODE_HEIGHT / 2, to.x, to.y + NODE_HEIGHT / 2];
  const path = document.createElementNS(edges.namespaceURI, "path");
  const passed = [...layout.boxes.values()].filter(({ column }) => column > from.column && column < to.column);
  let route = curve(x1, y1, x2, y2);
  if (passed.length) {
    // It runs below a node that is in its way, or it would seem to end there.
    const [{ x, width }] = passed;
    const level = from.column === 0 ? to : from;
    const y = level.y + (passed.some(({ row }) => row === level.row) ? NODE_HEIGHT + LANE : NODE_HEIGHT / 2);
    route = `${curve(x1, y1, x, y)}H${x + width}${curve(x + width, y, x2, y2)}`;
    path.classList.add("far");
  }
  path.setAttribute("d", `M${x1} ${y1}${route}`);
  [path.dataset.from, path.dataset.to] = ends;
  return path;
}

function curve(x1, y1, x2, y2) {
  return `C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
}

// Brings out one node and its neighbours, and gives its label in full.
function trace(link) {
  const id = link?.dataset.id;
  const isShown = links.has(id);
  sheet.classList.toggle("tracing", isShown);
  caption.classList.toggle("telling", isShown);
  caption.textContent = isShown ? link.ariaLabel : hint;
  for (const [other, each] of links) each.classList.toggle("near", isShown && (other === id || layout.near.get(id).has(other)));
  for (const path of edges.children) path.classList.toggle("near", [path.dataset.from, path.dataset.to].includes(id));
}

// Up and down stay in the column. Left and right follow a link if there is one, and else go to the nearest node.
function step(id, across, down) {
  const here = layout.boxes.get(id);
  const lies = ({ column, row }) => (across ? (column - here.column) * across > 0 : column === here.column && (row - here.row) * down > 0);
  const cost = ([other, { column, row }]) =>
    (across && !layout.near.get(id).has(other) ? 1e6 : 0) + 1000 * Math.abs(column - here.column) + Math.abs(row - here.row);
  const [next] = [...layout.boxes].filter(([, box]) => lies(box)).sort((one, other) => cost(one) - cost(other));
  const link = links.get(next?.[0]);
  link?.focus({ preventScroll: true });
  link?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

sheet.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!way || event.altKey || event.metaKey) return;
  event.preventDefault();
  step(event.target.dataset.id, ...way);
});
for (const type of ["pointerover", "focusin"]) sheet.addEventListener(type, ({ target }) => trace(target.closest(".node")));
for (const type of ["pointerleave", "focusout"]) sheet.addEventListener(type, () => trace(null));

panAndZoom(viewport, sheet, zoom);
document.addEventListener("brain:updated", draw);
draw();
sheet.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
