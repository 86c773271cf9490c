// The transcript keeps to its end, unless the reader has scrolled away from it.
const transcript = document.getElementById("transcript");
const jump = document.getElementById("to-latest");
const SLACK_PX = 24;

let isFollowing = true;
let top = 0;

function follow() {
  if (isFollowing) transcript.scrollTop = transcript.scrollHeight;
  top = transcript.scrollTop;
}

transcript.addEventListener("scroll", () => {
  const isAtEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < SLACK_PX;
  // New lines move the end away too, but only the reader scrolls up.
  isFollowing = isAtEnd || (isFollowing && transcript.scrollTop >= top);
  top = transcript.scrollTop;
  jump.hidden = isFollowing;
});
jump.addEventListener("click", () => {
  isFollowing = true;
  follow();
  transcript.focus();
});
document.addEventListener("brain:updated", follow);
follow();
