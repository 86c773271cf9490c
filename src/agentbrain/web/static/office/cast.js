// The people in the room: who has which desk, where each is going and how each stands.
import { wayfinder } from "./paths.js";
import { dice } from "./pixels.js";

const PIXELS_A_SECOND = 56;
const EARSHOT = 80;
const AT_DESK = { working: "type", planning: "type", reviewing: "read", discussing: "talk", blocked: "despair", idle: "sip" };

export class Cast {
  people = new Map();

  constructor(plan) {
    this.plan = plan;
    this.findWay = wayfinder(plan);
  }

  get present() {
    return [...this.people.values()].filter((person) => person.place !== "away" || person.way.length);
  }

  get isWalking() {
    return this.present.some((person) => person.way.length);
  }

  // `members` are the rows of the team panel. Unless they may walk, they are simply there.
  update(members, mayWalk) {
    const names = new Set(members.map((member) => member.name));
    for (const name of this.people.keys()) if (!names.has(name)) this.people.delete(name);
    for (const member of members) this.people.set(member.name, Object.assign(this.people.get(member.name) ?? this.#newcomer(member.name), member));

    // Whoever calls a meeting sits down just before the one called, so that they face each other.
    const everyone = [...this.people.values()];
    const inPairs = new Set(everyone.flatMap((person) => [person, this.people.get(person.partner) ?? person]));
    const staying = everyone.filter((person) => this.#choices(person).includes(person.spot));
    const taken = new Set(staying.map((person) => person.spot));
    for (const person of inPairs) {
      const free = this.#choices(person).find((spot) => !taken.has(spot));
      const spot = staying.includes(person) ? person.spot : (free ?? person.desk.seat);
      if (spot !== this.plan.door) taken.add(spot);
      this.#send(person, spot, mayWalk);
    }
  }

  // Someone with nothing to do finds another place to do it.
  stroll() {
    const idle = this.present.filter((person) => person.place === "lounge");
    const free = this.plan.spots.lounge.filter((spot) => !idle.some((person) => person.spot === spot));
    const any = (choices) => choices[Math.floor(Math.random() * choices.length)];
    if (idle.length && free.length) this.#send(any(idle), any(free), true);
  }

  advance(seconds) {
    for (const person of this.people.values()) {
      for (let left = seconds * PIXELS_A_SECOND; left > 0 && person.way.length; ) {
        const [across, down] = [person.way[0].x - person.x, person.way[0].y - person.y];
        const distance = Math.hypot(across, down);
        if (distance) person.heading = Math.abs(across) > Math.abs(down) ? (across > 0 ? "right" : "left") : down > 0 ? "down" : "up";
        if (distance <= left) Object.assign(person, person.way.shift());
        else Object.assign(person, { x: person.x + (across * left) / distance, y: person.y + (down * left) / distance });
        left -= distance;
      }
    }
  }

  #newcomer(name) {
    const used = new Set([...this.people.values()].map((person) => person.desk));
    const { door, desks, spots } = this.plan;
    // A small team spreads over every other desk, away from the table and its bubbles.
    const quiet = desks.filter((desk) => spots.table.every(({ x, y }) => Math.hypot(x - desk.x, y - desk.y) > EARSHOT));
    const desk = [...quiet.filter((each) => desks.indexOf(each) % 2 === 0), ...quiet, ...desks].find((each) => !used.has(each));
    return { x: door.x, y: door.y, spot: door, way: [], desk, offbeat: dice(name)(64) };
  }

  #choices({ place, partner }) {
    if (place === "away") return [this.plan.door];
    if (place === "visit" && this.people.has(partner)) return [this.people.get(partner).desk.beside];
    return this.plan.spots[place] ?? [];
  }

  #send(person, spot, mayWalk) {
    if (!mayWalk) Object.assign(person, { x: spot.x, y: spot.y, way: [] });
    else if (spot !== person.spot) person.way = this.findWay(person, spot);
    person.spot = spot;
  }
}

// `tick` counts quarter seconds.
export function poseOf(person, tick) {
  const { spot, status, way } = person;
  if (way.length) return { facing: person.heading, act: "walk", beat: Math.floor((person.x + person.y) / 6) % 4 };
  const own = tick + person.offbeat;
  const talks = status === "discussing" && own % 24 < 16;
  const act = spot === person.desk.seat ? (AT_DESK[status] ?? "stand") : (spot.act ?? (talks ? "talk" : "stand"));
  const beat = (act === "type" || act === "talk" ? own : own >> 1) % 4;
  return { facing: spot.facing, isSeated: spot.isSeated, act, beat, blinks: tick > 0 && own % 19 === 0 };
}
