// The prompt box shows who would get the task as it is typed.
import { root } from "./live.js";
import { morph } from "./morph.js";

const form = document.getElementById("delegate");
const { objective, worker } = form.elements;
const MENTION = /^\s*@\S{0,80}/;

let asked = question();
let latest = 0;

// Only a mention bears on the pick, so the rest of the text stays out of the address.
function question() {
  return String(new URLSearchParams({ objective: objective.value.match(MENTION)?.[0] ?? "", worker: worker.value }));
}

async function showPick() {
  const turn = ++latest;
  asked = question();
  const text = await fetch(`${root}/pick?${asked}`).then((response) => response.text(), () => "");
  const next = new DOMParser().parseFromString(text, "text/html").getElementById("pick");
  if (next && turn === latest) morph(document.getElementById("pick"), next);
}

form.addEventListener("input", () => question() === asked || showPick());
document.addEventListener("brain:change", showPick);
form.addEventListener("click", ({ target }) => {
  if (!target.dataset.mention) return;
  objective.value = `${target.dataset.mention} ${objective.value.replace(MENTION, "").trimStart()}`;
  objective.focus();
  showPick();
});
