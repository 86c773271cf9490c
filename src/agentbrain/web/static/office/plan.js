// Where everything stands, for a room of a given width with enough desks.
import * as furniture from "./furniture.js";

export const WALL = 54;
export const NARROWEST = 176;

const WIDE = 300;
const SIDE = 132;
const DESK_WIDTH = { roomy: 62, tight: 56 };
const ROW = 68;
const FIRST_ROW = WALL + 58;
const FEWEST_DESKS = 4;
const CHAIRS = ["#5d7fc4", "#4f9c94", "#8a70c2"];

export function planRoom(width, people) {
  const plan = { width, props: [], rugs: [], lamps: [], desks: [], spots: { table: [], whiteboard: [], lounge: [] } };
  const isWide = width >= WIDE;
  const middle = isWide ? width - SIDE / 2 - 2 : Math.round(width / 2);
  furnishWall(plan, isWide ? middle : width - 40);
  furnishMeeting(plan, middle, WALL + 92);
  const loungeTop = isWide ? WALL + 166 : furnishDesks(plan, people, WALL + 180, () => width) + 50;
  furnishLounge(plan, middle, loungeTop);
  plan.height = loungeTop + 60;
  if (isWide) {
    const lastRow = furnishDesks(plan, Math.max(people, 9), FIRST_ROW, (y) => (y < plan.height ? width - SIDE : width));
    plan.height = Math.max(plan.height, lastRow + 24);
  }
  return plan;
}

// `x` and `y` are the middle of its foot. `depth` is how much of the floor it takes, and a seat can be walked into.
function put(plan, image, x, y, depth, more = {}) {
  plan.props.push({ image, x, y, depth, ...more });
}

function furnishWall(plan, board) {
  const { width, spots } = plan;
  const kitchen = board - 62;
  plan.door = { x: 17, y: WALL + 2, facing: "up" };
  plan.board = board;
  plan.kitchen = kitchen;
  put(plan, furniture.kitchen(), kitchen, WALL + 9, 10);
  spots.lounge.push({ x: kitchen + 6, y: WALL + 18, facing: "down", act: "sip" });
  for (const offset of [14, -24, -5]) spots.whiteboard.push({ x: board + offset, y: WALL + 7, facing: "up", act: "write" });
  let end = kitchen - 26;
  if (width >= WIDE) {
    put(plan, furniture.cooler(), kitchen - 32, WALL + 8, 8);
    put(plan, furniture.bookcase(), width - 16, WALL + 7, 8);
    put(plan, furniture.plant("#d9794f"), 41, WALL + 9, 8);
    spots.lounge.push({ x: kitchen - 47, y: WALL + 15, facing: "right", act: "sip" });
    end -= 14;
  }
  const start = width >= WIDE ? 50 : 32;
  const count = Math.max(1, Math.round((end - start) / 60));
  const pitch = Math.floor((end - start) / count);
  plan.windows = Array.from({ length: count }, (_, at) => ({ x: start + at * pitch + 5, width: pitch - (count > 1 ? 13 : 9) }));
}

function furnishMeeting(plan, x, y) {
  plan.rugs.push({ x: x - 58, y: y - 44, width: 116, height: 76, colour: "#6f8fc0" });
  plan.lamps.push({ x, y: y - 12, reach: 62 });
  put(plan, furniture.meetingTable(), x, y + 10, 26);
  // In pairs that face each other.
  const seats = [[-44, 2, "right"], [44, 2, "left"], [-15, -17, "down"], [15, 24, "up"], [15, -17, "down"], [-15, 24, "up"]];
  for (const [across, down, facing] of seats) {
    const seat = facing === "down" ? furniture.chair("#e8b04e") : furniture.stool("#e8b04e");
    put(plan, seat, x + across, y + down + (facing === "down" ? -1 : 1), 6, { isSeat: true, order: y + down - 1 });
    plan.spots.table.push({ x: x + across, y: y + down, facing, isSeated: true });
  }
}

function furnishLounge(plan, x, y) {
  plan.rugs.push({ x: x - 50, y: y - 2, width: 100, height: 52, colour: "#7fae8a", isRound: true });
  plan.lamps.push({ x: x - 16, y: y + 8, reach: 62 });
  put(plan, furniture.sofa(), x, y + 14, 16, { isSeat: true, order: y });
  put(plan, furniture.lamp(), x - 44, y + 10, 6);
  put(plan, furniture.plant("#f3efe6"), x + 47, y + 11, 8);
  put(plan, furniture.plant("#5d7fc4"), x + 54, y + 52, 8);
  plan.cat = { x: x + 14, y: y + 43 };
  put(plan, furniture.cat(), plan.cat.x, plan.cat.y, 8);
  const seats = [-15, 15].map((across) => ({ x: x + across, y: y + 12, facing: "down", isSeated: true, act: across < 0 ? "sip" : "stand" }));
  plan.spots.lounge.splice(1, 0, ...seats);
  plan.spots.lounge.push({ x: x - 10, y: y + 46, facing: "right", act: "stand" });
}

// Fills whole rows, and returns where the last one is.
function furnishDesks(plan, people, top, widthAt) {
  let y = top;
  for (; plan.desks.length < Math.max(people, FEWEST_DESKS); y += ROW) {
    const room = widthAt(y) - 8;
    const columns = Math.floor(room / (plan.width < WIDE ? DESK_WIDTH.tight : DESK_WIDTH.roomy));
    for (let column = 0; column < columns; column++) {
      const [x, number] = [4 + Math.round(((column + 0.5) * room) / columns), plan.desks.length];
      put(plan, furniture.chair(CHAIRS[number % CHAIRS.length]), x - 7, y - 14, 6, { isSeat: true });
      put(plan, furniture.desk(number), x, y, 12, { desk: number });
      const seat = { x: x - 7, y: y - 12, facing: "down", isSeated: true, tag: { x, y: y + 2 } };
      plan.desks.push({ x, y, seat, beside: { x: Math.min(x + 30, plan.width - 9), y: y + 1, facing: "left", act: "read", tag: { x: x + 38, y: y + 2 } } });
    }
  }
  return y - ROW;
}
