# An eight-hour shift on the ward. "milou plan" gives its timetable at once, and
# "milou sim" drives it in about a minute.
site: ward.yaml

robots:
  - {name: porter, model: turtlebot4, start: [0.8, 5.5, 0]}

missions:
  # The bays are looked in on every hour.
  - name: bay round
    every: 1h
    times: 8
    task:
      all:
        - {goto: bay-1, service: 1m}
        - {goto: bay-2, service: 1m}
        - {goto: bay-3, service: 1m}

  # Once the drugs are aboard, they are delivered whatever else comes up.
  - name: morning drugs
    importance: 5
    task:
      sequence:
        - goto: pharmacy
        - {do: hatch, loads: true}
        - {goto: bay-2, window: [20m, 30m]}
        - {do: hatch, retries: 1, unloads: true}

  - name: linen
    importance: 1
    deadline: 45m
    task:
      sequence: [{goto: store, service: 2m}, {goto: bay-3, service: 2m}]

  # It needs the clean linen first. The short dose will serve if time is short.
  - name: clean bay-3
    importance: 2
    needs: linen
    deadline: 90m
    task:
      sequence:
        - goto: bay-3
        - any: [{do: disinfect}, {do: freshen, quality: 0.5}]

  # An urgent sample, and two lesser requests that come with it. Not all can be served.
  - name: blood sample
    importance: 9
    release: 2h
    deadline: 6m
    task:
      sequence: [{goto: bay-3}, {do: hatch, loads: true}, {goto: lab}, {do: hatch, unloads: true}]
  - name: newspaper
    release: 2h
    deadline: 5m
    task:
      sequence: [{goto: store, service: 1m}, {goto: bay-1, service: 30s}]
  - name: clean bay-1
    importance: 2
    release: 2h
    deadline: 15m
    task:
      sequence:
        - goto: bay-1
        - any: [{do: disinfect}, {do: freshen, quality: 0.5}]

  # If the bays cannot be served in time, the desk is told.
  - name: lunch
    importance: 3
    release: 3h30m
    window: [30m, 60m]
    task:
      sequence:
        - {goto: kitchen, service: 3m}
        - all: [{goto: bay-1, service: 3m}, {goto: bay-2, service: 3m}, {goto: bay-3, service: 3m}]
      emergency:
        sequence: [{goto: desk}, {do: chime}]

  # Staff make this more pressing after they have sent it.
  - name: swabs
    release: 6h
    changes:
      - {at: 6h1m, importance: 6, deadline: 5m}
    task:
      sequence: [{goto: bay-2}, {do: hatch, loads: true}, {goto: lab}, {do: hatch, unloads: true}]

# The robot is told none of this.
world:
  battery: {charge: 60%}
  skills:
    hatch: {takes: [30s, 60s], fails: [2]}
  events:
    - {at: 0s, close: pharmacy-door}
    - {at: 4m, open: pharmacy-door}
  obstacles:
    - {circle: [7, 5, 0.35], appears: 10m, vanishes: 50m}

limit: 8h
