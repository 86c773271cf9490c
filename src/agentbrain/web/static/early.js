// Not a module, so that it runs before the page can be seen or used.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";

document.addEventListener("submit", (event) => {
  const { target, submitter } = event;
  if (target.getAttribute("method") !== "post") return;
  event.preventDefault();
  import("./forms.js").then(({ send }) => send(target, submitter));
});
