// Pictures of people. Each is 20 by 28, with the feet at the middle of its foot.
import { lookOf } from "./looks.js";
import { darker, INK, lighter, mix, rounded, sprite, stamp } from "./pixels.js";

const MOST_KEPT = 2000;
const kept = new Map();

// facing: down, up, left or right. act: stand, walk, type, talk, write, sip, read or despair. beat: 0 to 3.
export function personSprite(name, { facing = "down", act = "stand", beat = 0, isSeated = false, blinks = false } = {}) {
  const key = [facing, act, beat, isSeated, blinks, name].join();
  if (kept.size > MOST_KEPT) kept.clear();
  if (!kept.has(key)) kept.set(key, sprite(20, 28, (box) => paint(box, lookOf(name), { facing, act, beat, isSeated, blinks })));
  return kept.get(key);
}

export function paintFace(canvas, name) {
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.drawImage(personSprite(name), -2, -1);
}

function paint(plain, look, pose) {
  const { facing, act, beat } = pose;
  const box = facing === "left" ? (colour, x, y, width = 1, height) => plain(colour, 20 - x - width, y, width, height) : plain;
  const sinks = act === "walk" ? beat % 2 : act !== "type" && beat > 1;
  const upper = (colour, x, y, width, height) => box(colour, x, y + sinks, width, height);
  legs(box, look, pose);
  torso(upper, look, pose);
  head(upper, look, pose);
  arms(upper, look, pose);
}

function legs(box, { trousers }, { act, beat, isSeated }) {
  box(trousers, 6, 21, 8, 3);
  [6, 11].forEach((x, side) => {
    const lift = isSeated ? 2 : act === "walk" && beat === 2 * side ? 2 : 0;
    box(trousers, x, 23, 3, 3 - lift);
    box("#f1ebe0", x, 26 - lift, 3, 1);
    box("#b9aeb0", x, 27 - lift, 3, 1);
  });
}

function torso(box, { shirt, accent, clothes }, { facing }) {
  box(shirt, 6, 15, 8, 7);
  if (clothes === "stripes") for (const y of [17, 19]) box(mix(shirt, shirt === "#f3efe6" ? accent : "#ffffff", 0.65), 6, y, 8, 1);
  box(darker(shirt), 6, 21, 8, 1);
  if (facing === "up") return;
  if (clothes === "jacket") box("#fbf6ea", 9, 15, 2, 7);
  if (clothes === "tie") stamp(box, ["wwww", ".aa.", ".aa.", ".aa.", ".aa."], { w: "#fbf6ea", a: darker(accent, 0.35) }, 8, 15);
  if (clothes === "badge") box(darker(accent, 0.3), 11, 17, 2, 2);
}

function head(box, look, pose) {
  const { skin, hair, accent, extra } = look;
  const turn = pose.facing === "left" || pose.facing === "right" ? 1 : 0;
  rounded(box, skin, 4, 5, 12, 10, look.isRobot ? 1 : 2);
  box(darker(skin, 0.12), 6, 14, 8, 1);
  if (pose.facing === "up") {
    rounded(box, hair, 4, 5, 12, 9);
    box(darker(hair), 5, 13, 10, 1);
  } else {
    face((colour, x, y, width, height) => box(colour, x + turn, y, width, height), look, pose);
    if (turn && !look.isRobot) box(hair, 4, 7, 2, 5);
  }
  const shadow = pose.facing === "up" ? hair : darker(hair);
  stamp(box, look.head, { h: hair, l: lighter(hair, 0.35), d: shadow, c: accent, e: darker(accent), w: "#fbf6ea" }, 3, 0);
  if (extra === "headphones") {
    for (const x of [2, 16]) {
      box("#5b5570", x, 8, 2, 5);
      box(accent, x + (x < 9 ? 0 : 1), 9, 1, 3);
    }
  }
}

function face(box, { skin, extra, isRobot }, { act, beat, blinks }) {
  if (isRobot) rounded(box, "#33405c", 5, 7, 10, 6);
  for (const x of [7, 12]) {
    if (extra === "glasses") rounded(box, "#e9f6fb", x - 1, 9, 3, 3, 0);
    if (isRobot) box("#7df0e0", x - (x > 9), 9 + blinks, 2, 2 - blinks);
    else box(INK, x, 10 + blinks, 1, 2 - blinks);
  }
  if (isRobot) return;
  if (extra === "glasses") box(INK, 9, 10, 2, 1);
  for (const x of [5, 13]) box(mix(skin, "#f0605a", 0.35), x, 12, 2, 1);
  if (act === "talk" && beat % 2) box("#9c3f4a", 9, 12, 2, 2);
  else box(darker(skin, 0.3), 9, 13, 2, 1);
}

function arms(box, { shirt, skin, accent }, { act, beat }) {
  const sleeve = darker(shirt, 0.14);
  const hanging = (x, swing = 0) => {
    box(sleeve, x, 16, 2, 4 + swing);
    box(skin, x, 20 + swing, 2, 2);
  };
  const raised = (x, hand) => {
    box(sleeve, x < 9 ? 3 : 14, 16, 3, 2);
    box(sleeve, x, hand + 2, 2, 16 - hand - 1);
    box(skin, x, hand, 2, 2);
  };
  const swing = act === "walk" ? [1, 0, -1, 0][beat] : 0;
  if (act === "despair") return [2, 16].forEach((x) => raised(x, 8));
  if (act === "type") {
    return [4, 14].forEach((x, side) => {
      box(sleeve, x, 16, 2, 4);
      box(skin, side ? 12 : 5, 18 + ((beat + side) % 2), 3, 2);
    });
  }
  hanging(4, swing);
  if (act === "talk") return raised(16, beat % 2 ? 12 : 14);
  if (act === "write") {
    raised(16, 7 + (beat % 2) * 2);
    return box("#e5604f", 17, 5 + (beat % 2) * 2, 1, 2);
  }
  if (act === "stand" || act === "walk") return hanging(14, -swing);
  box(sleeve, 14, 16, 2, 4);
  if (act === "sip") stamp(box, ["kkk..", "wwwws", "aaaws", "www.."], { k: "#6b4433", w: "#ffffff", a: accent, s: skin }, 11, beat === 3 ? 12 : 16);
  else stamp(box, ["bbmmbb.", "bwwwwb.", "bwkkwbs", "bwwwwbs", "bwkwwb.", "bbbbbb."], { b: "#9a6840", m: "#c9d0d8", w: "#ffffff", k: "#8d93a8", s: skin }, 9, 16);
}
