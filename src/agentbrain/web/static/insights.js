// Recurring failures may have to wait for the model, so they are fetched apart from the rest.
import { oneAtATime, root } from "./live.js";
import { morph } from "./morph.js";

const update = oneAtATime(async () => {
  const response = await fetch(`${root}/insights/failures${location.search}`);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("failures");
  if (fresh) morph(document.getElementById("failures"), fresh);
});

document.addEventListener("brain:change", update);
update();
