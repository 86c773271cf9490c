// Each type has a column and each node a row in it, so labels cannot collide and nothing has to be simulated.
// A node keeps its row for as long as it is shown. A new one takes the free row nearest to its neighbours.
export const NODE_HEIGHT = 26;

const ROW = 31;
const GAP = 48;
const MARGIN = 16;
const COLUMNS = [
  { types: ["agent"], width: 120 },
  { types: ["task"], width: 236 },
  { types: ["decision", "flag"], width: 300 },
  { types: ["file"], width: 156 },
];

// Gives each node's box and neighbours by its id, and the size of the whole. `before` is the last such result.
export function arrange({ nodes, edges }, hiddenTypes, before) {
  const near = new Map(nodes.map(({ id }) => [id, new Set()]));
  for (const [start, end] of edges) {
    near.get(start).add(end);
    near.get(end).add(start);
  }
  const columns = COLUMNS.map(({ types }) => nodes.filter(({ type }) => types.includes(type)));
  const [agents, tasks, items, files] = columns;
  const kept = nodes.filter(({ id }) => before?.boxes.has(id)).map(({ id }) => [id, before.boxes.get(id).row]);
  const rows = kept.length ? new Map(kept) : inGroups(columns, near);
  for (const column of [tasks, items, agents, files]) place(column, rows, near);

  const boxes = new Map();
  let x = MARGIN;
  COLUMNS.forEach(({ types, width }, column) => {
    for (const { id } of columns[column]) {
      boxes.set(id, { x, y: MARGIN + ROW * rows.get(id), width, column, row: rows.get(id) });
    }
    // An empty column keeps its room, or the others would move when it gets its first node.
    if (columns[column].length || !types.every((type) => hiddenTypes.includes(type))) x += width + GAP;
  });
  const height = 2 * MARGIN + ROW * Math.max(0, ...rows.values()) + NODE_HEIGHT;
  return { boxes, near, width: x - GAP + MARGIN, height };
}

// One agent's work stays together: each task beside its decisions and flags, and then the decisions of no task.
function inGroups([agents, tasks, items, files], near) {
  const firstOf = (column, { id }) => column.findIndex((other) => near.get(id).has(other.id));
  const loose = items.filter((item) => firstOf(tasks, item) < 0);
  loose.sort((one, other) => firstOf(files, one) - firstOf(files, other));
  const agentOf = (node) => (firstOf(agents, node) < 0 ? agents.length : firstOf(agents, node));
  const rows = new Map();
  let next = 0;
  for (const head of [...tasks, ...loose].sort((one, other) => agentOf(one) - agentOf(other))) {
    const own = items.filter(({ id }) => near.get(head.id).has(id) && !rows.has(id));
    own.forEach(({ id }, index) => rows.set(id, next + index));
    rows.set(head.id, next + Math.floor(Math.max(own.length - 1, 0) / 2));
    next += Math.max(own.length, 1);
  }
  return rows;
}

function place(column, rows, near) {
  const height = Math.max(column.length, ...[...rows.values()].map((row) => row + 1));
  const taken = new Set(column.map(({ id }) => rows.get(id)));
  const wishes = column.filter(({ id }) => !rows.has(id)).map(({ id }) => [id, middle(near.get(id), rows)]);
  let last = -1;
  wishes.toSorted((one, other) => one[1] - other[1]).forEach(([id, wish], index) => {
    // A new column is filled in order, so that its lines cross little, with room left for those to come.
    const inOrder = Math.max(last + 1, Math.min(wish, height - (wishes.length - index)));
    last = wishes.length === column.length ? inOrder : nearestFree(wish, taken);
    taken.add(last);
    rows.set(id, last);
  });
}

function middle(ids, rows) {
  const placed = [...ids].filter((id) => rows.has(id)).map((id) => rows.get(id));
  return placed.length ? Math.round(placed.reduce((sum, row) => sum + row) / placed.length) : 0;
}

function nearestFree(wish, taken) {
  for (let distance = 0; ; distance++) {
    const row = [wish + distance, wish - distance].find((each) => each >= 0 && !taken.has(each));
    if (row !== undefined) return row;
  }
}
