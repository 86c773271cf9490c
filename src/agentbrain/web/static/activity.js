// The filters apply as they change, and the feed can be held still for reading.
import { refresh } from "./live.js";

const filters = document.getElementById("filters");
const pause = document.getElementById("pause");

function hold(isHeld) {
  pause.setAttribute("aria-pressed", isHeld);
  pause.textContent = isHeld ? "Paused" : "Pause";
  document.getElementById("feed").toggleAttribute("data-keep", isHeld);
  if (!isHeld) refresh();
}

function apply(event) {
  event.preventDefault();
  const address = new URL(filters.action);
  address.search = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  history.replaceState(null, "", address);
  hold(false);
}

filters.addEventListener("input", apply);
filters.addEventListener("submit", apply);
pause.addEventListener("click", () => hold(pause.getAttribute("aria-pressed") === "false"));
