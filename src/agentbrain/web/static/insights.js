// Recurring failures may have to wait for the model, so they are fetched apart from the rest.
import { root } from "./live.js";
import { morph } from "./morph.js";

let isFetching = false;
let isStale = false;

async function showFailures() {
  const response = await fetch(`${root}/insights/failures${location.search}`);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("failures");
  if (fresh) morph(document.getElementById("failures"), fresh);
}

async function update() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  while (isStale) {
    isStale = false;
    // If the server has gone, the stream's own error says so.
    await showFailures().catch(() => {});
  }
  isFetching = false;
}

document.addEventListener("brain:change", update);
update();
