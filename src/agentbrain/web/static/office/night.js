// The light after dark. The picture is multiplied by it.
import { GLASS } from "./backdrop.js";
import { oval, pen, surface } from "./pixels.js";
import { WALL } from "./plan.js";

const DUSK = "#6c70ae";
const RINGS = [1, 0.86, 0.72, 0.58, 0.44];

export function paintLight(plan, desksInUse) {
  const context = surface(plan.width, plan.height);
  const box = pen(context);
  box(DUSK, 0, 0, plan.width, plan.height);
  const alongWall = [{ x: plan.board, y: WALL - 22, reach: 50 }, { x: plan.kitchen, y: WALL - 4, reach: 38 }];
  const atDesks = desksInUse.map(({ x, y }) => ({ x, y: y - 18, reach: 38 }));
  for (const { x, y, reach } of [...plan.lamps, ...alongWall, ...atDesks]) {
    for (const ring of RINGS) oval(box, "#fff0d440", x, y, Math.round(reach * ring), Math.round(reach * ring * 0.8));
  }
  for (const { x, width } of plan.windows) {
    box("#e6e6fa", x, GLASS.top, width, GLASS.height);
    box(DUSK, x + (width >> 1) - 1, GLASS.top, 2, GLASS.height);
  }
  for (const { x, y } of desksInUse) box("#ffffff", x + 4, y - 30, 17, 11);
  return context.canvas;
}
