// Pictures of what stands on the floor.
import { darker, dice, lighter, oval, rounded, sprite, stamp } from "./pixels.js";

const WOOD = "#b97c4e";
const CREAM = "#fbf3e2";
const STEEL = "#6d6f88";
const LEAVES = { g: "#4fa35f", l: "#7ccb72", d: "#357a52" };
export const BRIGHTS = ["#e5604f", "#f4c84a", "#4fb3dc", "#2fa58f", "#9468d4", "#f29544", "#e878a8"];

const TRINKETS = [
  ["..l..", "g.g.l", "gdgdg", ".ggg.", "ppppp", ".ppp.", ".ppp."],
  ["", "", "", "kkkk.", "aaaaa", "aaaaa", "aaaa."],
  ["", "", "aaaa.", "wwwww", "bbbbb", ".wwww", "ppppp"],
  ["", ".yy..", "oyky.", ".yy.y", "yyyyy", "yyyyy", ".yyy."],
];

export function desk(number) {
  return sprite(46, 31, (box) => {
    for (const x of [1, 42]) box(darker(WOOD), x, 22, 3, 9);
    box(darker(WOOD, 0.42), 4, 22, 38, 5);
    box(WOOD, 30, 22, 15, 8);
    box(darker(WOOD), 30, 26, 15, 1);
    for (const y of [24, 28]) box(CREAM, 36, y, 3, 1);
    box(CREAM, 0, 11, 46, 10);
    box("#e0cdb0", 0, 21, 46, 2);
    box("#b7b9cb", 9, 13, 14, 5);
    for (let key = 0; key < 12; key++) box("#ffffff", 10 + 2 * (key % 6) + (key > 5), key > 5 ? 16 : 14);
    box("#b7b9cb", 25, 16, 2, 3);
    box(STEEL, 34, 12, 3, 4);
    box(STEEL, 31, 16, 9, 1);
    rounded(box, "#4b4a63", 26, 0, 19, 14);
    const colours = { ...LEAVES, a: BRIGHTS[number % 7], p: "#d9794f", k: "#5a3a2c", w: "#ffffff", b: "#4f74d0", y: "#f7c531", o: "#f0782e" };
    stamp(box, TRINKETS[number % TRINKETS.length], colours, 1, 11);
  });
}

export function chair(colour) {
  return sprite(16, 20, (box) => {
    box(STEEL, 7, 14, 2, 5);
    box(STEEL, 3, 19, 10, 1);
    rounded(box, colour, 1, 0, 14, 12, 2);
    box(lighter(colour, 0.18), 3, 1, 10, 1);
    rounded(box, darker(colour), 0, 11, 16, 4);
  });
}

export function stool(colour) {
  return sprite(12, 9, (box) => {
    for (const x of [1, 9]) box(darker(WOOD), x, 4, 2, 5);
    rounded(box, darker(colour), 0, 1, 12, 5);
    rounded(box, colour, 0, 0, 12, 4);
  });
}

export function meetingTable() {
  return sprite(68, 32, (box) => {
    for (const x of [7, 57]) box(darker(WOOD, 0.4), x, 24, 4, 8);
    rounded(box, darker(WOOD), 0, 4, 68, 23, 5);
    rounded(box, lighter(WOOD, 0.12), 0, 0, 68, 24, 5);
    for (const [x, y, length] of [[8, 4, 16], [38, 7, 22], [14, 19, 20], [46, 17, 12]]) box(lighter(WOOD, 0.26), x, y, length, 1);
    stamp(box, ["wwwwww", "wkkkkw", "wwwwww", "wkkkww", "wwwwww", "wkkwww", "wwwwww"], { w: "#ffffff", k: "#aab0c4" }, 8, 9);
    stamp(box, [".ssssssss.", ".sbbbbbbs.", ".sbwwbbbs.", ".sbbbbbbs.", ".ssssssss.", "mmmmmmmmmm", "mmmmssmmmm"], { s: "#4b4a63", b: "#7fd0e8", w: "#ffffff", m: "#d5d8e4" }, 49, 8);
    oval(box, CREAM, 33, 13, 8, 4);
    for (const [x, y, icing] of [[27, 10, "#ea86ac"], [34, 11, "#7a4a35"]]) {
      stamp(box, [".iii.", "ii.ii", "diiid", ".ddd."], { i: icing, d: "#e8b062" }, x, y);
    }
    stamp(box, ["kkk.", "aaaa", "aaa."], { k: "#5a3a2c", a: "#4fb3dc" }, 18, 14);
  });
}

export function kitchen() {
  return sprite(44, 35, (box) => {
    box("#e9a45c", 0, 22, 44, 13);
    for (const x of [1, 15, 29]) {
      box("#f2b872", x + 1, 24, 12, 9);
      box(CREAM, x + 5, 25, 4, 1);
    }
    box(CREAM, 0, 15, 44, 6);
    box("#e0cdb0", 0, 21, 44, 1);
    rounded(box, "#d8504a", 3, 1, 17, 18);
    box("#ee7a68", 4, 2, 15, 1);
    box("#dfe3ea", 5, 4, 13, 3);
    box("#35b96b", 6, 5, 2, 1);
    box(STEEL, 14, 5, 3, 1);
    box("#43344a", 6, 9, 11, 8);
    box("#b7b9cb", 9, 9, 5, 2);
    box("#b7b9cb", 5, 17, 13, 2);
    stamp(box, ["wwww.", "wwwww", "wwww."], { w: "#ffffff" }, 9, 14);
    for (const [x, colour] of [[23, BRIGHTS[2]], [29, BRIGHTS[1]]]) stamp(box, ["aaaa.", "aaaaa", "aaaaa", "aaaa."], { a: colour }, x, 15);
    stamp(box, [".pppp.", "jjjjjj", "jkkjkj", "jkjkkj", "jkkkkj", "jkkjkj", "jjjjjj"], { p: WOOD, j: "#d3ecf2", k: "#b9793e" }, 36, 12);
  });
}

export function sofa() {
  const cloth = "#dd7059";
  return sprite(66, 25, (box) => {
    for (const x of [3, 60]) box(darker(WOOD, 0.4), x, 22, 3, 3);
    rounded(box, cloth, 3, 0, 60, 16, 2);
    box(lighter(cloth), 6, 1, 54, 1);
    box(lighter(cloth, 0.18), 5, 13, 56, 6);
    box(darker(cloth), 5, 19, 56, 4);
    box(darker(cloth, 0.15), 33, 2, 1, 17);
    rounded(box, "#f4c84a", 7, 6, 9, 9);
    rounded(box, CREAM, 51, 6, 9, 9);
    for (const x of [0, 60]) {
      rounded(box, darker(cloth, 0.1), x, 8, 6, 15);
      box(lighter(cloth), x + 1, 9, 4, 2);
    }
  });
}

export function bookcase() {
  const roll = dice("books");
  return sprite(26, 36, (box) => {
    box(WOOD, 0, 0, 26, 36);
    box(lighter(WOOD), 0, 0, 26, 2);
    for (const y of [4, 14, 24]) {
      box(darker(WOOD, 0.55), 2, y, 22, 9);
      for (let x = 2; x < 22; x += 3 + (roll(6) === 0)) {
        const [height, colour] = [6 + roll(3), BRIGHTS[roll(7)]];
        box(colour, x, y + 9 - height, 3, height);
        box(darker(colour), x + 2, y + 9 - height, 1, height);
        box(CREAM, x, y + 5, 2, 1);
      }
    }
  });
}

export function plant(pot) {
  const leaves = [
    ".......ll.......", "......lggl......", "..ll..lggd..ll..", ".lggl.gggd.lggg.", ".gggglggddlgggd.", ".dggggdgdgggggd.",
    "..dggggdgggggd..", "ll.ddgggdggdd.ll", "gggl.ddgddd.lggg", "dggggl.gd.lggggd", ".dgggggddgggggd.", "..ddgggddgggdd..",
    "....dddggddd....", ".......gd.......", ".......gd.......",
  ];
  return sprite(16, 24, (box) => {
    stamp(box, leaves, LEAVES);
    box(pot, 4, 17, 8, 7);
    box(darker(pot), 10, 17, 2, 7);
    box(lighter(pot), 3, 15, 10, 2);
  });
}

export function lamp() {
  return sprite(12, 34, (box) => {
    box(STEEL, 5, 9, 1, 23);
    rounded(box, STEEL, 1, 31, 9, 3);
    for (let row = 0; row < 9; row++) box(row > 6 ? "#f7cf6e" : "#ffe9a8", 2 - Math.floor(row / 3), row, 7 + 2 * Math.floor(row / 3), 1);
  });
}

export function cooler() {
  return sprite(11, 27, (box) => {
    rounded(box, "#8fd4f0", 1, 0, 9, 11, 2);
    box("#d6f2fb", 3, 2, 1, 6);
    box("#eef0f5", 0, 11, 11, 16);
    box("#c3c7d6", 9, 11, 2, 16);
    box(STEEL, 2, 15, 6, 5);
    box(BRIGHTS[0], 3, 14);
    box("#4f74d0", 6, 14);
  });
}

export function cat() {
  const rows = [
    ".o...o..........", ".oo.oo..oodoo...", "ooooooooodoodoo.", "oooooodooooodooo", "okkokkdooooooooo",
    "owwpwwdooooooodo", ".wwwwwodddoooodo", "..ww.wwooodododo",
  ];
  return sprite(16, 8, (box) => stamp(box, rows, { o: "#f2a451", d: "#cf7a38", w: "#fff3df", k: "#6b4433", p: "#ea86ac" }));
}
