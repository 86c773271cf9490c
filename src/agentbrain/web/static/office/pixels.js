// Drawing in whole pixels. One of them is one pixel of the canvas, which the browser enlarges without smoothing.
export const INK = "#3a2e3f";

export function surface(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
}

// A function that fills a box, measured from an origin.
export function pen(context, left = 0, top = 0) {
  return (colour, x, y, width = 1, height = 1) => {
    context.fillStyle = colour;
    context.fillRect(left + x, top + y, width, height);
  };
}

export function rounded(box, colour, x, y, width, height, corner = 1) {
  for (let cut = 0; cut <= corner; cut++) box(colour, x + cut, y + corner - cut, width - 2 * cut, height - 2 * (corner - cut));
}

export function oval(box, colour, x, y, across, down) {
  for (let row = -down; row < down; row++) {
    const half = Math.round(across * Math.sqrt(1 - ((row + 0.5) / down) ** 2));
    box(colour, x - half, y + row, 2 * half, 1);
  }
}

// Rows of letters, each of which stands for a colour.
export function stamp(box, rows, colours, left = 0, top = 0) {
  rows.forEach((row, y) => [...row].forEach((letter, x) => colours[letter] && box(colours[letter], left + x, top + y)));
}

// A picture with an outline, which makes it a pixel larger on every side.
export function sprite(width, height, paint) {
  const [plain, outlined] = [0, 1].map(() => surface(width + 2, height + 2));
  paint(pen(plain, 1, 1));
  for (const [x, y] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) outlined.drawImage(plain.canvas, x, y);
  outlined.globalCompositeOperation = "source-in";
  pen(outlined)(INK, 0, 0, width + 2, height + 2);
  outlined.globalCompositeOperation = "source-over";
  outlined.drawImage(plain.canvas, 0, 0);
  return outlined.canvas;
}

export function mix(colour, other, share) {
  const part = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round(part(colour, at) * (1 - share) + part(other, at) * share));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

export const darker = (colour, share = 0.22) => mix(colour, "#2a1a40", share);
export const lighter = (colour, share = 0.25) => mix(colour, "#fff8e6", share);

// A function that gives whole numbers below its argument: always the same ones for the same seed.
export function dice(seed) {
  let state = [...String(seed)].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619), 2166136261);
  return (below) => {
    state = (state + 0x9e3779b9) | 0;
    const stirred = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return Math.floor(((Math.imul(stirred ^ (stirred >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32) * below);
  };
}
