// What every page does.
import { watchForms } from "./forms.js";
import { stayLive } from "./live.js";

watchForms();
stayLive();

document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
  document.dispatchEvent(new Event("brain:theme"));
});
