# An eight-hour shift on the ward. "milou plan" gives its timetable at once, and
# "milou sim" drives it in about a minute. The site defines the jobs.
site: ward.yaml
starts: 2027-03-26 08:00
limit: 8h

robots:
  - {name: porter, model: turtlebot4, start: [0.8, 5.5, 0], capacity: 2}

missions:
  - {name: bay round, job: round, calendar: "0 8-15 * * mon-fri", times: 8}
  - {name: drugs, importance: 5, job: deliver, with: {from: pharmacy, to: bay-2, item: the drugs}, due: "08:45"}
  - {name: linen, importance: 1, job: deliver, with: {from: store, to: bay-3, size: 2}, due: "08:45"}
  - {name: clean bay-3, importance: 2, job: clean, with: {bay: bay-3}, needs: linen, due: "09:30"}

  # An urgent sample, and two lesser requests that come with it. Not all can be served.
  - {name: blood, importance: 9, job: sample, with: {from: bay-3}, release: "10:00", deadline: 6m}
  - {name: newspaper, job: deliver, with: {from: store, to: bay-1}, release: "10:00", deadline: 4m}
  - {name: clean bay-1, importance: 2, job: clean, with: {bay: bay-1}, release: "10:00", deadline: 15m}

  - {name: lunch, importance: 3, job: deliver, with: {from: kitchen, to: bay-1}, window: ["12:00", "12:30"]}
  - {name: swabs, job: sample, with: {from: bay-2}, release: "14:00"}

# The robot is told none of this.
world:
  battery: {charge: 60%}
  prompts:
    bay-2: {ignores: [1]}
  obstacles:
    - {circle: [7, 5, 0.35], appears: 10m, vanishes: 50m}
