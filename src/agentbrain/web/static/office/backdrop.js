// The floor, the wall and what hangs on it. None of it moves.
import { BRIGHTS } from "./furniture.js";
import { darker, dice, INK, lighter, oval, pen, rounded, stamp, surface } from "./pixels.js";
import { WALL } from "./plan.js";

export const GLASS = { top: 9, height: 26 };

const PLANKS = ["#e3bb8a", "#dfb583", "#e6c091", "#dcb07e"];
const PANEL = "#5c9c94";
const DAY = { sky: ["#8fd0f2", "#a5dbf5", "#bde6f7", "#d6f0f7"], far: "#a9c9e0", near: "#84a9cb", lit: "#dcedf7" };
const NIGHT = { sky: ["#171a40", "#202450", "#2d2f66", "#443c7a"], far: "#2a2a55", near: "#191936", lit: "#ffd97a" };

export function paintBackdrop(plan, isNight) {
  const context = surface(plan.width, plan.height);
  const box = pen(context);
  floor(box, plan);
  plan.rugs.forEach((each) => rug(box, each));
  for (const { image, x, y } of plan.props) rounded(box, "#3a2e3f14", x - (image.width >> 1) - 1, y - 5, image.width + 2, 7, 2);
  wall(box, plan.width);
  door(pen(context, plan.door.x - 11, WALL - 38));
  whiteboard(pen(context, plan.board - 34, 9));
  plan.windows.forEach(({ x, width }, at) => {
    cityWindow(pen(context, x, GLASS.top), width, at, isNight);
    if (!isNight) for (let row = 0; row < 26; row++) box("#fffbe238", x + (row >> 1), WALL + 3 + row, width, 1);
  });
  return context.canvas;
}

export function paintClock(box, now) {
  oval(box, INK, 0, 0, 7, 7);
  oval(box, "#fffdf7", 0, 0, 6, 6);
  const minutes = now.getMinutes() / 60;
  for (const [turn, length, colour] of [[minutes, 5, "#e5604f"], [(now.getHours() + minutes) / 12, 3, INK]]) {
    const angle = 2 * Math.PI * turn;
    for (let step = 0; step <= length; step++) box(colour, Math.floor(step * Math.sin(angle)), Math.floor(-step * Math.cos(angle)));
  }
}

function floor(box, { width, height }) {
  const roll = dice("floor");
  for (let y = WALL; y < height; y += 8) {
    for (let x = -roll(40); x < width; x += 44) {
      box(PLANKS[roll(PLANKS.length)], x, y, 44, 8);
      box("#cfa171", x, y + 7, 44, 1);
      box("#cfa171", x, y, 1, 8);
      box("#d6a97880", x + 4 + roll(26), y + 2 + roll(3), 4 + roll(8), 1);
    }
  }
}

function rug(box, { x, y, width, height, colour, isRound }) {
  [darker(colour, 0.15), colour, lighter(colour, 0.55), colour].forEach((ring, at) => {
    const inset = [0, 1, 4, 5][at];
    if (isRound) oval(box, ring, x + width / 2, y + height / 2, width / 2 - inset, height / 2 - inset);
    else rounded(box, ring, x + inset, y + inset, width - 2 * inset, height - 2 * inset);
  });
  if (isRound) return;
  for (let down = 9; down < height - 9; down += 7) {
    for (let across = 9 + (down % 2) * 5; across < width - 10; across += 10) box(lighter(colour, 0.2), x + across, y + down, 2, 2);
  }
  for (let down = 2; down < height - 1; down += 3) for (const end of [-2, width]) box("#fbf3e2", x + end, y + down, 2, 1);
}

function wall(box, width) {
  box("#f6e9d3", 0, 0, width, WALL);
  for (let x = 2; x < width; x += 8) box("#f0e0c6", x, 0, 3, WALL);
  box("#8a6248", 0, 0, width, 3);
  box("#3a2e3f1c", 0, 3, width, 2);
  box(PANEL, 0, WALL - 14, width, 14);
  for (let x = 0; x < width; x += 7) box(darker(PANEL, 0.12), x, WALL - 13, 1, 11);
  box(lighter(PANEL, 0.4), 0, WALL - 15, width, 2);
  box(darker(PANEL, 0.35), 0, WALL - 2, width, 2);
  box("#3a2e3f24", 0, WALL, width, 3);
}

function door(box) {
  box(INK, -1, -1, 24, 39);
  box("#8a6248", 0, 0, 22, 38);
  box("#c58a58", 2, 2, 18, 36);
  box("#a87147", 5, 22, 12, 12);
  box("#b97c4e", 6, 23, 10, 10);
  box("#8a6248", 5, 5, 12, 12);
  box("#cdeaf3", 6, 6, 10, 10);
  stamp(box, ["..w.", ".w..", "w..w", "..w."], { w: "#ffffff" }, 7, 7);
  box("#f7d56a", 17, 19, 2, 2);
  rounded(box, "#a8584c", -1, 41, 24, 9);
  box("#c97a62", 1, 43, 20, 5);
}

function whiteboard(box) {
  rounded(box, INK, -1, -1, 70, 34);
  box("#c3c7d6", 0, 0, 68, 32);
  box("#ffffff", 1, 1, 66, 28);
  for (const [x, y, colour] of [[4, 4, "#4f74d0"], [22, 4, "#2fa58f"], [13, 17, "#e5604f"]]) {
    box(colour, x, y, 12, 7);
    box("#ffffff", x + 1, y + 1, 10, 5);
    box("#aab0c4", x + 3, y + 3, 6, 1);
  }
  for (const line of [[16, 7, 6, 1], [28, 11, 1, 10], [25, 20, 3, 1], [9, 11, 1, 10], [9, 20, 4, 1]]) box("#6d6f88", ...line);
  for (let note = 0; note < 5; note++) {
    const [x, y] = [40 + 8 * (note % 3), 4 + 8 * Math.floor(note / 3)];
    box(lighter(BRIGHTS[[1, 6, 2, 3, 1][note]], 0.3), x, y, 6, 6);
    box("#3a2e3f55", x + 1, y + 2, 4, 1);
  }
  box("#aab0c4", 40, 22, 22, 1);
  box("#aab0c4", 40, 25, 14, 1);
  [0, 2, 3].forEach((colour, at) => box(BRIGHTS[colour], 44 + 6 * at, 29, 4, 1));
}

function cityWindow(plain, width, number, isNight) {
  const { sky, far, near, lit } = isNight ? NIGHT : DAY;
  const { height } = GLASS;
  const roll = dice(`view ${number}`);
  const box = (colour, x, y, across = 1, down = 1) => x < width && plain(colour, x, y, Math.min(across, width - x), Math.min(down, height - y));
  plain(INK, -3, -3, width + 6, height + 6);
  plain("#fffaf0", -2, -2, width + 4, height + 4);
  sky.forEach((colour, band) => box(colour, 0, band * 6, width, height));
  for (let star = 0; star < width / 5; star++) box(isNight ? "#e8e6ff" : "#0000", roll(width), roll(13));
  if (!number) {
    const moon = ["..mmm.", ".mm...", "mmm...", "mmm...", ".mmm.m", "..mmm."];
    const sun = [".mmmm.", "mmmmmm", "mmmmmm", "mmmmmm", "mmmmmm", ".mmmm."];
    stamp(box, isNight ? moon : sun, { m: "#fff2b0" }, 4, 3);
  }
  if (!isNight) stamp(box, ["...www.....", ".wwwwww.ww.", "wwwwwwwwwww"], { w: "#ffffff" }, number % 2 ? 5 : (width >> 1) + 4, 4);
  for (let x = 0; x < width; x += 6) box(far, x, 12 + roll(7), 6, height);
  for (let x = roll(3); x < width; x += 9 + roll(3)) {
    const top = 14 + roll(7);
    box(near, x, top, 7, height);
    for (let y = top + 2; y < height; y += 3) for (const across of [1, 3, 5]) if (roll(3)) box(lit, x + across, y);
  }
  plain("#fffaf0", (width >> 1) - 1, 0, 2, height);
  plain(INK, -4, height + 2, width + 8, 3);
  plain("#fffaf0", -3, height + 1, width + 6, 3);
}
