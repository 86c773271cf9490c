// The office: it draws what the team panel says, and no more often than something moves.
import { Cast } from "./cast.js";
import { Labels } from "./labels.js";
import { paintFace } from "./people.js";
import { NARROWEST, planRoom } from "./plan.js";
import { scene } from "./scene.js";

const TICK_MS = 250;
const STROLL_MS = 45_000;
const USUAL_WIDTH = 330;

const stage = document.getElementById("stage");
const canvas = document.getElementById("room");
const labels = new Labels(document.getElementById("labels"));
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const darkness = matchMedia("(prefers-color-scheme: dark)");

let cast, draw, built, timer, request, lastStep;
let isInView = true;

const mayMove = () => isInView && !document.hidden && !stillness.matches;

function update() {
  if (document.hidden) return frame();
  for (const face of document.querySelectorAll("[data-face]")) paintFace(face, face.dataset.face);
  const members = [...document.querySelectorAll("#team [data-name]")].map(({ dataset }) => ({ says: "", ...dataset }));
  const { width, scale } = fit();
  const isNew = cast?.plan.width !== width || cast.plan.desks.length < members.length;
  if (isNew) cast = new Cast(planRoom(width, members.length));
  const { theme } = document.documentElement.dataset;
  const isNight = theme ? theme === "dark" : darkness.matches;
  if (isNew || built !== `${isNight} ${scale}`) {
    built = `${isNight} ${scale}`;
    Object.assign(canvas, { width, height: cast.plan.height });
    canvas.style.width = `${width * scale}px`;
    draw = scene(canvas, cast, isNight);
  }
  cast.update(members, !isNew && mayMove());
  labels.write([...cast.people.values()], scale);
  labels.place();
  frame();
}

// Each of the picture's pixels covers a whole number of the screen's, and the room is as wide as then fits.
function fit() {
  const available = stage.clientWidth * devicePixelRatio;
  const wanted = Math.max(Math.round(2 * devicePixelRatio), Math.floor(available / USUAL_WIDTH));
  const size = Math.max(1, Math.min(wanted, Math.floor(available / NARROWEST)));
  return { width: Math.max(NARROWEST, Math.ceil(available / size)), scale: size / devicePixelRatio };
}

function frame() {
  clearTimeout(timer);
  cancelAnimationFrame(request);
  if (document.hidden || !cast) return;
  const now = performance.now();
  if (cast.isWalking) {
    cast.advance((now - (lastStep ?? now)) / 1000);
    labels.place();
  }
  lastStep = cast.isWalking ? now : undefined;
  if (isInView) draw(stillness.matches ? 0 : Math.floor(now / TICK_MS));
  if (!mayMove() || !cast.present.length) return;
  const isBusy = cast.present.some(({ status }) => status === "working" || status === "discussing");
  const pause = isBusy ? TICK_MS : 2 * TICK_MS;
  if (cast.isWalking) request = requestAnimationFrame(frame);
  else timer = setTimeout(frame, pause - (now % pause) + 1);
}

for (const event of ["brain:updated", "brain:theme", "visibilitychange"]) document.addEventListener(event, update);
for (const preference of [stillness, darkness]) preference.addEventListener("change", update);
// Not at once, since the picture's height changes the stage's.
new ResizeObserver(() => requestAnimationFrame(update)).observe(stage);
new IntersectionObserver((entries) => {
  isInView = entries.at(-1).isIntersecting;
  frame();
}).observe(stage);
setInterval(() => mayMove() && cast?.stroll(), STROLL_MS);
update();
