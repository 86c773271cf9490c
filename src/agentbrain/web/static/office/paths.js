// Finding a way round the furniture, on a grid.
import { WALL } from "./plan.js";

const CELL = 4;
const HALF_A_BODY = 5;
const STEPS = [[1, 0], [-1, 0], [0, 1], [0, -1]];
// Nothing is forbidden, only dear, so there is a way from anywhere to anywhere.
const COST = { floor: 1, turn: 3, seat: 12, solid: 200 };

// Returns a function from two points to the points on the way.
export function wayfinder(plan) {
  const [columns, rows] = [plan.width, plan.height].map((length) => Math.ceil(length / CELL));
  const cellAt = ({ x, y }) => Math.min(rows - 1, Math.floor(y / CELL)) * columns + Math.min(columns - 1, Math.floor(x / CELL));
  const middleOf = (cell) => ({ x: ((cell % columns) + 0.5) * CELL, y: (Math.floor(cell / columns) + 0.5) * CELL });
  const costs = Array.from({ length: columns * rows }, (_, cell) => costAt(plan, middleOf(cell)));

  return (from, to) => {
    const [start, goal] = [cellAt(from), cellAt(to)];
    const cameFrom = new Map();
    const byCost = [[{ cell: start }]];
    for (let cost = 0; !cameFrom.has(goal); cost++) {
      for (const { cell, before, heading } of byCost[cost] ?? []) {
        if (cameFrom.has(cell)) continue;
        cameFrom.set(cell, before);
        for (const step of STEPS) {
          const [column, row] = [(cell % columns) + step[0], Math.floor(cell / columns) + step[1]];
          const next = row * columns + column;
          if (column < 0 || column >= columns || row < 0 || row >= rows || cameFrom.has(next)) continue;
          (byCost[cost + costs[next] + (step === heading ? 0 : COST.turn)] ??= []).push({ cell: next, before: cell, heading: step });
        }
      }
    }
    const way = [{ x: to.x, y: to.y }];
    for (let cell = cameFrom.get(goal); cell !== undefined && cell !== start; cell = cameFrom.get(cell)) way.unshift(middleOf(cell));
    return way;
  };
}

function costAt({ props, width }, { x, y }) {
  const there = props.filter((prop) => Math.abs(x - prop.x) < prop.image.width / 2 + HALF_A_BODY && y <= prop.y + 1 && y > prop.y - prop.depth);
  if (y < WALL + 2 || x < HALF_A_BODY || x > width - HALF_A_BODY || there.some((prop) => !prop.isSeat)) return COST.solid;
  return there.length ? COST.seat : COST.floor;
}
