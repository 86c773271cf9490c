// Name tags and speech bubbles: text laid over the picture, and moved aside where it would overlap.
const HEAD = 28;
const BODY = 14;
const TAIL = 7;
const GAP = 2;
const MOST_BUBBLES = 4;
const WORTH = { bubble: 50, tag: 4, body: 1 };
const SHIFTS = [0, 0.2, -0.2, 0.4, -0.4];
const NUDGES = [0, 6, 12, 18];

export class Labels {
  #tags = [];
  #bubbles = [];

  constructor(layer) {
    this.layer = layer;
  }

  // `scale` is the size on the page of one of the picture's pixels.
  write(people, scale) {
    this.scale = scale;
    this.width = this.layer.clientWidth;
    this.layer.replaceChildren();
    const speakers = people.filter((person) => person.says && person.place !== "away").sort((one, other) => other.said.localeCompare(one.said));
    this.#tags = people.map((person) => this.#add(person, "tag", person.name));
    this.#bubbles = speakers.slice(0, MOST_BUBBLES).map((person) => this.#add(person, "bubble", person.says));
    for (const bubble of this.#bubbles) bubble.tail = this.#add(bubble.person, "tail", "").element;
    for (const label of [...this.#tags, ...this.#bubbles]) Object.assign(label, { width: label.element.offsetWidth, height: label.element.offsetHeight });
  }

  place() {
    const { scale } = this;
    const bodies = this.#tags.map(({ person }) => person).filter(({ place, way }) => place !== "away" && !way.length);
    const placed = bodies.map(({ x, y }) => ({ left: (x - BODY / 2) * scale, top: (y - HEAD) * scale, width: BODY * scale, height: HEAD * scale }));
    for (const tag of this.#tags) {
      const { x, y } = tagPoint(tag.person);
      this.#settle(tag, x, y * scale, tag.person.way.length ? [] : placed, 1);
      if (!tag.person.way.length) placed.push(tag);
    }
    this.#placeBubbles(placed);
  }

  #placeBubbles(placed) {
    const { scale } = this;
    const crownOf = ({ person }) => (person.y - HEAD) * scale;
    // Twice, so that the first can make room for the last.
    for (const bubble of [...this.#bubbles, ...this.#bubbles]) {
      const others = this.#bubbles.filter((other) => other !== bubble && "left" in other);
      this.#settle(bubble, bubble.person.x, crownOf(bubble) - TAIL - bubble.height, [...placed, ...others], -1);
    }
    const shown = [];
    for (const bubble of this.#bubbles) {
      const { person, element, tail, height } = bubble;
      // The newer one wins. The chat has them all.
      element.hidden = tail.hidden = shown.some((newer) => overlap(bubble, newer));
      if (!element.hidden) shown.push(bubble);
      const foot = bubble.top + height - 1;
      tail.style.translate = `${Math.round(person.x * scale) - 5}px ${foot}px`;
      tail.style.height = `${Math.max(TAIL, crownOf(bubble) - foot)}px`;
    }
  }

  #add(person, className, text) {
    const element = Object.assign(document.createElement("div"), { className });
    element.dataset.status = person.status;
    element.append(Object.assign(document.createElement("bdi"), { textContent: text }));
    this.layer.append(element);
    return { person, element };
  }

  // It goes where it hides least of what is placed: a little to either side, or down (1) or up (-1).
  #settle(label, x, top, placed, direction) {
    const { width, height } = label;
    const choices = NUDGES.flatMap((nudge) =>
      SHIFTS.map((shift) => {
        const left = Math.max(GAP, Math.min(x * this.scale + (shift - 0.5) * width, this.width - width - GAP));
        const box = { left: Math.round(left), top: Math.round(Math.max(GAP, top + direction * nudge)), width, height };
        return { ...box, cost: placed.reduce((sum, other) => sum + overlap(box, other) * (other.tail ? WORTH.bubble : other.element ? WORTH.tag : WORTH.body), nudge + Math.abs(10 * shift)) };
      }),
    );
    Object.assign(label, choices.reduce((best, choice) => (choice.cost < best.cost ? choice : best)));
    label.element.style.translate = `${label.left}px ${label.top}px`;
  }
}

// The tag of someone who has left stays on the desk.
function tagPoint({ x, y, way, place, desk, spot }) {
  const fixed = place === "away" ? desk.seat.tag : spot.tag;
  return fixed && !way.length ? fixed : { x, y: y + 2 };
}

function overlap(one, other) {
  const across = Math.min(one.left + one.width, other.left + other.width) - Math.max(one.left, other.left) + GAP;
  const down = Math.min(one.top + one.height, other.top + other.height) - Math.max(one.top, other.top);
  return Math.max(0, across) * Math.max(0, down);
}
