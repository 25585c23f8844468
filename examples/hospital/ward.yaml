# A hospital ward, with what its robot can do and must keep to.
#
#    12 +--------+--------+--------+--------+
#       |pharmacy| bay-1  | bay-2  | bay-3  |
#     7 +---  ---+---  ---+---  ---+---  ---+
#       | dock           desk        spill  |
#     4 +---  ---+---  ---+---  ---+---  ---+
#       | store  |kitchen |  lab   |isolated|
#     0 +--------+--------+--------+--------+
#       0        6        12       18       24

timezone: Europe/Paris
bounds: [0, 0, 24, 12]
walls:
  - [0, 0, 24, 0]
  - [24, 0, 24, 12]
  - [24, 12, 0, 12]
  - [0, 12, 0, 0]
  # The rooms to the north of the corridor.
  - [0, 7, 2.4, 7]
  - [3.6, 7, 8.4, 7]
  - [9.6, 7, 14.4, 7]
  - [15.6, 7, 20.4, 7]
  - [21.6, 7, 24, 7]
  - [6, 7, 6, 12]
  - [12, 7, 12, 12]
  - [18, 7, 18, 12]
  # Those to the south.
  - [0, 4, 2.4, 4]
  - [3.6, 4, 8.4, 4]
  - [9.6, 4, 14.4, 4]
  - [15.6, 4, 20.4, 4]
  - [21.6, 4, 24, 4]
  - [6, 0, 6, 4]
  - [12, 0, 12, 4]
  - [18, 0, 18, 4]

places:
  dock: {at: [0.8, 5.5]}
  desk: {at: [12, 6.2]}
  pharmacy: {at: [3, 10]}
  bay-1: {at: [9, 10]}
  bay-2: {at: [15, 10]}
  bay-3: {at: [21, 10]}
  store: {at: [3, 2]}
  kitchen: {at: [9, 2]}
  lab: {at: [15, 2]}

doors:
  pharmacy-door: {from: [2.4, 7], to: [3.6, 7], hours: mon-fri 08:15-18:00}
  lab-door: {from: [14.4, 4], to: [15.6, 4]}

zones:
  isolation: {polygon: [[18, 0], [24, 0], [24, 4], [18, 4]]}
  spill: {polygon: [[17, 4], [20, 4], [20, 5.6], [17, 5.6]]}

# "deliver" is built in. A load that nobody takes goes to the desk.
return_to: desk
jobs:
  round:
    task: {all: [{goto: bay-1, service: 1m}, {goto: bay-2, service: 1m}, {goto: bay-3, service: 1m}]}
  sample:
    parameters: {from: place}
    task: {job: deliver, with: {from: $from, to: lab, item: the sample, max_aboard: 5m}}
  clean:
    parameters: {bay: place}
    methods:
      - {name: full dose, task: {sequence: [{goto: $bay}, {do: disinfect}]}}
      - {name: short dose, quality: 0.5, task: {sequence: [{goto: $bay}, {do: freshen}]}}

# A simulated run only pretends to call these.
skills:
  dock: {action: dock, type: irobot_create_msgs/action/Dock, takes: 20s, retries: 2}
  undock: {action: undock, type: irobot_create_msgs/action/Undock, takes: 10s}
  disinfect: {service: lamp/full_dose, type: std_srvs/srv/Trigger, takes: 12m}
  freshen: {service: lamp/short_dose, type: std_srvs/srv/Trigger, takes: 3m}

maintain:
  battery: {reserve: 20%, driving: 90m, standing: 4h, charging: 2h, dock: dock, do: dock, undo: undock}
  keep_out: [isolation, spill]
