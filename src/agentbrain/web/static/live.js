// When the store changes, the page is fetched again and its `data-live` regions are brought up to date.
// A region marked "passive" is updated along with others, but is no reason to fetch.
// A page that draws itself listens for "brain:change" instead.
import { morph } from "./morph.js";

export const root = document.documentElement.dataset.root;

const PAUSE_MS = 100;
// Ages, stalls and files change with no write to the store.
const TICK_MS = 60_000;

let isFetching = false;
let isStale = false;

export async function refresh() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  while (isStale) {
    isStale = false;
    const began = performance.now();
    document.dispatchEvent(new Event("brain:change"));
    // If the server has gone, the stream's own error says so.
    await updateRegions().catch(() => {});
    // A busy store must not keep a core busy with one page.
    await new Promise((resolve) => setTimeout(resolve, Math.max(PAUSE_MS, performance.now() - began)));
  }
  isFetching = false;
}

export function stayLive() {
  let stream;
  const follow = () => {
    // A browser allows few connections to one server, so hidden tabs give theirs up.
    stream?.close();
    if (document.hidden) return;
    stream = new EventSource(`${root}/events`);
    stream.addEventListener("change", refresh);
    stream.addEventListener("open", () => showConnection("live", "Live"));
    stream.addEventListener("error", () => {
      const isRefused = stream.readyState === EventSource.CLOSED;
      showConnection("down", isRefused ? "Restarted: open its new address" : "Reconnecting");
    });
  };
  follow();
  document.addEventListener("visibilitychange", follow);
  setInterval(() => document.hidden || refresh(), TICK_MS);
}

async function updateRegions() {
  if (!document.querySelector('[data-live=""]')) return;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) return;
  document.title = fresh.title;
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(region.id);
    if (next) morph(region, next);
  }
  document.dispatchEvent(new Event("brain:updated"));
}

function showConnection(state, text) {
  const light = document.getElementById("connection");
  light.className = state;
  light.textContent = text;
}
