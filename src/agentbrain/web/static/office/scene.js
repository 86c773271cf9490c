// Drawing one frame, from the back of the room to the front.
import { paintBackdrop, paintClock } from "./backdrop.js";
import { poseOf } from "./cast.js";
import { paintLight } from "./night.js";
import { personSprite } from "./people.js";
import { dice, oval, pen, rounded, sprite, stamp } from "./pixels.js";
import { WALL } from "./plan.js";

const CODE = ["#7df0c0", "#8fc6ff", "#f7d56a", "#f5a0c4", "#dfe3ea"];
const DIFF = ["#63d38a", "#ff8a80", "#8d93a8"];
const BANG = ["..w..", "..w..", "..w..", ".....", "..w.."];
const HOURGLASS = ["wwwww", ".www.", "..w..", ".w.w.", "wwwww"];
const SIGNS = { blocked: sign("#f0504a", BANG), waiting: sign("#9468d4", HOURGLASS) };

// Returns a function that draws the people as they are at a tick.
export function scene(canvas, cast, isNight) {
  const { plan } = cast;
  const context = canvas.getContext("2d");
  const backdrop = paintBackdrop(plan, isNight);
  const stand = (image, x, y) => context.drawImage(image, Math.round(x) - (image.width >> 1), Math.round(y) - image.height + 1);
  let lit, light;

  function drawProp({ image, x, y, desk }, tick) {
    stand(image, x, y);
    if (desk === undefined) return;
    const owner = cast.present.find((person) => person.desk === plan.desks[desk]);
    screen(pen(context, x + 4, y - 30), owner?.status, desk, tick);
  }

  function drawPerson(person, tick) {
    const pose = poseOf(person, tick);
    if (!pose.isSeated) oval(pen(context), "#3a2e3f30", Math.round(person.x), Math.round(person.y), 7, 2);
    // Someone who was called to the table but has not been seen is only half there.
    context.globalAlpha = person.status === "offline" && person.place !== "away" ? 0.6 : 1;
    stand(personSprite(person.name, pose), person.x, person.y);
    context.globalAlpha = 1;
  }

  function darken() {
    const inUse = plan.desks.filter(({ seat, beside }) => cast.present.some(({ spot }) => spot === seat || spot === beside));
    const lamps = inUse.map(({ x, y }) => [x, y]).join();
    if (lamps !== lit) [lit, light] = [lamps, paintLight(plan, inUse)];
    context.globalCompositeOperation = "multiply";
    context.drawImage(light, 0, 0);
    context.globalCompositeOperation = "source-over";
  }

  return (tick) => {
    context.drawImage(backdrop, 0, 0);
    paintClock(pen(context, plan.kitchen + 4, 16), new Date());
    const props = plan.props.map((prop) => [prop.order ?? prop.y, () => drawProp(prop, tick)]);
    const people = cast.present.map((person) => [person.y, () => drawPerson(person, tick)]);
    for (const [, draw] of [...props, ...people].sort(([one], [other]) => one - other)) draw();
    steam(pen(context, plan.kitchen - 12, WALL - 13), tick);
    stamp(pen(context, plan.cat.x - 12, plan.cat.y - 15 - ((tick >> 2) % 2)), ["zzzz", "..z.", ".z..", "zzzz"], { z: "#fffdf7" });
    if (isNight) darken();
    for (const { status, x, y } of cast.present) if (SIGNS[status]) stand(SIGNS[status], x, y - 29 - ((tick >> 1) % 2));
  };
}

function screen(box, status, desk, tick) {
  const isOn = status && status !== "offline";
  box(!isOn ? "#5f6079" : { blocked: "#c93f45", waiting: "#6f55ad" }[status] ?? "#232842", 0, 0, 17, 11);
  if (!isOn) return stamp(box, ["...g.", "..g..", ".g..g", "g..g."], { g: "#7a7c96" }, 2, 2);
  if (SIGNS[status]) return stamp(box, status === "blocked" ? BANG : HOURGLASS, { w: "#ffffff" }, 6, 3);
  const colours = status === "reviewing" ? DIFF : CODE;
  for (let row = 0; row < 5; row++) {
    const roll = dice(`${desk} ${row + (status === "working" ? tick >> 1 : 0)}`);
    const [indent, word] = [1 + 2 * roll(3), 2 + roll(3)];
    box(colours[roll(colours.length)], indent, 1 + 2 * row, word, 1);
    box(colours[roll(colours.length)], indent + word + 1, 1 + 2 * row, 2 + roll(5), 1);
  }
}

function steam(box, tick) {
  for (const wisp of [0, 1]) box("#ffffffb0", 2 * wisp, -(((tick >> 1) + wisp * 2) % 3));
}

function sign(colour, rows) {
  return sprite(9, 10, (box) => {
    rounded(box, colour, 0, 0, 9, 9);
    box(colour, 4, 9);
    stamp(box, rows, { w: "#ffffff" }, 2, 2);
  });
}
