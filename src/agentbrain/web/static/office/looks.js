// What someone looks like follows from the name alone.
import { dice } from "./pixels.js";

const SKINS = ["#ffdfc4", "#f7c9a0", "#e6b080", "#c98d5f", "#a66c47", "#875538"];
const HAIRS = ["#43344a", "#6b4433", "#a45a32", "#e08240", "#f2c862", "#dcdce6", "#ea86ac", "#5fa4d6", "#8d6bd0"];
const SHIRTS = ["#e5604f", "#f29544", "#f4c84a", "#7fbf5a", "#2fa58f", "#4fb3dc", "#4f74d0", "#9468d4", "#e878a8", "#f3efe6"];
const METALS = ["#cfd9e4", "#f0d58c", "#a9dcc8", "#f0b9b0"];
const TROUSERS = ["#465483", "#56495f", "#7b5d47", "#3f6464"];
const CLOTHES = ["plain", "stripes", "tie", "jacket", "badge"];
const EXTRAS = ["", "", "glasses", "headphones"];

// h is hair, l its shine and d its shadow; c is cloth and e its edge. The face begins in the sixth row.
const HEADS = [
  ["", "", "", "....hhhhhh....", "..hhhllhhhhh..", ".hhhlhhhhhhhh.", ".hhhhhhhhdhhh.", ".hhdddhd..dhh.", ".hd........dh.", ".d..........d."],
  ["", "", "", "...hhhhhhhh...", "..hhllhhhhhh..", ".hhlhhhhhhhhh.", ".hhhhhhhhhhhh.", ".hhddddddddhh.", ".hh........hh.", ".hd........dh.", ".hd........dh.", ".hd........dh.", "hhd........dhh", "ddd........ddd"],
  ["", "", "", "...hhhhhhhh...", "..hhllhdhhhh..", ".hhlhhhdhhhhh.", ".hhhhhd.dhhhh.", ".hhhdd...ddhh.", ".hhd.......hh.", ".hd........dh.", ".hd........dh.", "hhd........dhh", "hhd........dhh", "hhd........dhh", "hhdd......ddhh", "hhd........dhh", ".dd........dd."],
  [".....hhhh.....", "....hlhhhh....", "....hhhhhd....", "....hcccch....", "..hhhhhhhhhh..", ".hhllhhhhhhhh.", ".hhhhhddhhhhh.", ".hhddd..dddhh.", ".hd........dh.", ".d..........d."],
  ["", "....h...h.....", "...hh..hh..h..", "..hhhhhhhhhh..", "..hlhhlhhhhhh.", ".hhhlhhhhhhhh.", ".hhhhhhhhhhhh.", ".hdh.dh.dh.dh.", ".d..........d.", ".d..........d."],
  ["", "....hhhhhh....", "..hhhlhhhhhh..", ".hhlhhhhdhhhh.", "hhhhhlhhhhhdhh", "hlhhhhhhdhhhhh", "hhhdhhhhhhhdhh", "hhhddddddddhhh", "hhd........dhh", "hhd........dhh", ".dd........dd."],
  ["", "", "....cccccc....", "...cccwwccc...", "..ccccwwcccc..", "..cccccccccc..", ".eeeeeeeeeeeee", ".hhd......dhh.", ".hd........dh.", ".d..........d."],
  ["......ww......", ".....wwww.....", "....cccccc....", "..cccccccccc..", "..cccccccccc..", ".ecececececee.", ".eeeeeeeeeeee.", ".hhhd.....dhh.", ".hd........dh.", ".hd........dh.", ".d..........d."],
  ["", "", ".hh........hh.", "hlhh.hhhh.hlhh", "hhhchhhhhhchhh", ".dhhllhhhhhhd.", ".hhhhhhhhhhhh.", ".hhdddhhdddhh.", ".hd........dh.", ".d..........d."],
];
const ANTENNA = ["", "......cc......", "......cc......", "......ee......", "......ee......"];

export function lookOf(name) {
  const roll = dice(name);
  const pick = (choices) => choices[roll(choices.length)];
  const look = {
    skin: pick(SKINS),
    hair: pick(HAIRS),
    head: pick(HEADS),
    shirt: pick(SHIRTS),
    accent: pick(SHIRTS.slice(0, -1)),
    trousers: pick(TROUSERS),
    clothes: pick(CLOTHES),
    extra: pick(EXTRAS),
  };
  const metal = pick(METALS);
  return roll(12) ? look : { ...look, isRobot: true, skin: metal, hair: metal, head: ANTENNA, extra: "" };
}
