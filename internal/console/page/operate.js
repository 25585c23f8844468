// Starts the Operate view: the whole team at a glance, with what needs a person at the top.

import { byId, fill, html, refresh, set, shortcut } from "./dom.js";
import { alertList } from "./operate-alerts.js";
import { Building } from "./operate-building.js";
import { Calendar, RoundsForm } from "./operate-calendar.js";
import { command, follow } from "./operate-feed.js";
import { Lessons } from "./operate-learned.js";
import { TeamMap } from "./operate-map.js";
import { Missions } from "./operate-missions.js";
import { PoseForm } from "./operate-pose.js";
import { Team } from "./operate-team.js";
import { timeOf } from "./order-words.js";
import { learnRole, may } from "./roles.js";
import { opening } from "./source.js";
import { guardClicks, isSecondClick } from "./steady.js";
import { Stop } from "./stop.js";

// The stop works before anything else has loaded.
const stop = new Stop();
guardClicks();
set(byId("stop"), { click: () => stop.press() });
for (const key of ["s", "escape"]) shortcut(key, () => stop.press());
history.replaceState(null, "", location.pathname); // any token is a cookie by now

const role = await learnRole();
const limits = `Your token has the role “${role}”. You can stop the robots, but only an operator can release them.`;
fill(byId("limited"), limits).hidden = may("operate");

let { scene } = await opening();
document.body.dataset.mode = "operate";
/** @type {Overview | undefined} */
let latest;

const map = new TeamMap(scene);
const [pose, lessons, building] = [new PoseForm(map), new Lessons(map), new Building()];
const [missions, calendar, roundsForm] = [new Missions(), new Calendar(), new RoundsForm()];

/** @param {string} robot */
function showRobot(robot) {
  map.showFloor(latest?.robots.find(({ name }) => name === robot)?.where?.floor);
  byId("floor").scrollIntoView();
}

/** @param {string} robot */
function givePose(robot) {
  showRobot(robot);
  pose.open(robot, scene);
}

function release() {
  stop.settle();
  command("DELETE", ["stop"]);
}

const team = new Team(givePose);
const showAlerts = alertList({ release, givePose, showRobot, showMisfits: () => missions.showMisfits() });

map.onClick = (at, mark) => {
  if (isSecondClick()) return;
  if (pose.robot) pose.click(at);
  else if (mark && mark.kind !== "places") building.choose(mark.name);
};
map.onFloor = () => {
  pose.draw();
  lessons.draw();
};

await follow({
  onSite(site) {
    scene = site.scene;
    fill(byId("title"), scene.title);
    team.detailed = scene.robots.map(({ name }) => name);
    map.setScene(scene);
    building.setScene(scene);
    roundsForm.offer(site);
  },
  onOverview(overview) {
    latest = overview;
    const [time, date] = timeOf(overview.now).split(" on ");
    refresh(byId("clock"), [time, date], () => [time, html("span", { class: "wordy" }, ` on ${date}`)]);
    showAlerts(overview.alerts);
    lessons.show(overview.learned);
    for (const part of [map, team, missions, building]) part.show(overview);
  },
  readMissions: () => Promise.all([missions.read(), calendar.read(latest?.now ?? "")]),
});
