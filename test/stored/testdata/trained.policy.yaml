# A meta-level policy, as "milou train" wrote it. docs/meta.md explains the features.
# "seen" counts the times that a state came up, and "gain" is the worth that a rule is
# expected to add to the choice of shs, each time. A state with no rule goes by shs.
policy: 1
trained_on: "day.yaml"
episodes: 3000
rules:
  arrival:
    - {price: medium, utility: low, tightness: high, fit: medium, load: high, prospect: high, do: accept, seen: 1437, gain: 0.443}
    - {price: medium, utility: low, tightness: medium, fit: medium, load: high, prospect: high, do: accept, seen: 1373, gain: 0.387}
    - {price: medium, utility: low, tightness: low, fit: medium, load: high, prospect: high, do: accept, seen: 768, gain: 0.590}
    - {price: medium, utility: medium, tightness: low, fit: high, load: low, prospect: low, do: delay, seen: 5529, gain: 0.048}
    - {price: medium, utility: low, tightness: high, fit: medium, load: medium, prospect: high, do: accept, seen: 577, gain: 0.418}
    - {price: medium, utility: low, tightness: low, fit: medium, load: high, prospect: medium, do: accept, seen: 363, gain: 0.430}
    - {price: medium, utility: low, tightness: low, fit: medium, load: medium, prospect: medium, do: accept, seen: 350, gain: 0.377}
    - {price: medium, utility: low, tightness: low, fit: high, load: medium, prospect: high, do: accept, seen: 425, gain: 0.291}
    - {price: medium, utility: low, tightness: medium, fit: medium, load: medium, prospect: medium, do: accept, seen: 511, gain: 0.240}
    - {price: high, utility: medium, tightness: low, fit: high, load: high, prospect: high, do: delay, seen: 281, gain: 0.390}
    - {price: medium, utility: low, tightness: medium, fit: medium, load: high, prospect: medium, do: accept, seen: 251, gain: 0.341}
    - {price: medium, utility: low, tightness: medium, fit: medium, load: medium, prospect: high, do: accept, seen: 313, gain: 0.252}
    - {price: medium, utility: low, tightness: high, fit: medium, load: medium, prospect: medium, do: accept, seen: 348, gain: 0.181}
    - {price: medium, utility: low, tightness: low, fit: low, load: high, prospect: medium, do: drop, seen: 85, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: low, load: high, prospect: high, do: drop, seen: 67, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: medium, load: medium, prospect: high, do: delay, seen: 41, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: high, load: low, prospect: low, do: accept, seen: 3347, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: high, load: low, prospect: medium, do: accept, seen: 831, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: high, load: low, prospect: high, do: accept, seen: 992, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: high, load: medium, prospect: low, do: accept, seen: 1376, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: high, load: medium, prospect: medium, do: delay, seen: 738, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: high, load: high, prospect: medium, do: delay, seen: 41, gain: 0.000}
    - {price: medium, utility: low, tightness: low, fit: high, load: high, prospect: high, do: delay, seen: 131, gain: 0.000}
    - {price: medium, utility: low, tightness: medium, fit: high, load: low, prospect: low, do: accept, seen: 2343, gain: 0.000}
    - {price: medium, utility: low, tightness: medium, fit: high, load: low, prospect: medium, do: accept, seen: 566, gain: 0.000}
    - {price: medium, utility: low, tightness: medium, fit: high, load: medium, prospect: low, do: accept, seen: 209, gain: 0.000}
    - {price: medium, utility: low, tightness: medium, fit: high, load: medium, prospect: medium, do: delay, seen: 620, gain: 0.000}
    - {price: medium, utility: low, tightness: high, fit: medium, load: high, prospect: medium, do: delay, seen: 53, gain: 0.000}
    - {price: medium, utility: low, tightness: high, fit: high, load: low, prospect: low, do: accept, seen: 264, gain: 0.000}
    - {price: medium, utility: low, tightness: high, fit: high, load: low, prospect: medium, do: accept, seen: 1591, gain: 0.000}
    - {price: medium, utility: low, tightness: high, fit: high, load: medium, prospect: medium, do: delay, seen: 133, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: medium, load: medium, prospect: low, do: delay, seen: 88, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: medium, load: medium, prospect: medium, do: delay, seen: 142, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: medium, load: high, prospect: low, do: accept, seen: 495, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: medium, load: high, prospect: medium, do: accept, seen: 453, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: medium, load: high, prospect: high, do: accept, seen: 192, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: low, prospect: medium, do: accept, seen: 2118, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: low, prospect: high, do: accept, seen: 339, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: medium, prospect: low, do: accept, seen: 2072, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: medium, prospect: medium, do: accept, seen: 1003, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: medium, prospect: high, do: accept, seen: 434, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: high, prospect: low, do: accept, seen: 261, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: high, prospect: medium, do: accept, seen: 464, gain: 0.000}
    - {price: medium, utility: medium, tightness: low, fit: high, load: high, prospect: high, do: accept, seen: 544, gain: 0.000}
    - {price: medium, utility: medium, tightness: medium, fit: high, load: low, prospect: low, do: accept, seen: 1918, gain: 0.000}
    - {price: medium, utility: medium, tightness: high, fit: high, load: low, prospect: low, do: accept, seen: 447, gain: 0.000}
    - {price: medium, utility: high, tightness: low, fit: medium, load: high, prospect: low, do: accept, seen: 209, gain: 0.000}
    - {price: medium, utility: high, tightness: low, fit: high, load: low, prospect: low, do: accept, seen: 3847, gain: 0.000}
    - {price: medium, utility: high, tightness: low, fit: high, load: medium, prospect: low, do: accept, seen: 323, gain: 0.000}
    - {price: high, utility: low, tightness: low, fit: high, load: medium, prospect: high, do: delay, seen: 30, gain: 0.000}
    - {price: high, utility: low, tightness: low, fit: high, load: high, prospect: high, do: delay, seen: 78, gain: 0.000}
    - {price: high, utility: medium, tightness: low, fit: high, load: medium, prospect: medium, do: accept, seen: 34, gain: 0.000}
    - {price: high, utility: medium, tightness: low, fit: high, load: high, prospect: low, do: accept, seen: 58, gain: 0.000}
    - {price: high, utility: medium, tightness: low, fit: high, load: high, prospect: medium, do: accept, seen: 174, gain: 0.000}
  effort:
    - {price: medium, utility: medium, fit: high, room: unknown, load: low, do: roomy, seen: 11054, gain: 0.042}
    - {price: medium, utility: low, fit: high, room: unknown, load: low, do: roomy, seen: 8490, gain: 0.050}
    - {price: medium, utility: low, fit: medium, room: high, load: high, do: detailed, seen: 1121, gain: 0.355}
    - {price: medium, utility: low, fit: medium, room: low, load: medium, do: simple, seen: 82, gain: 0.000}
    - {price: medium, utility: low, fit: medium, room: low, load: high, do: simple, seen: 125, gain: 0.000}
    - {price: medium, utility: low, fit: medium, room: high, load: medium, do: simple, seen: 313, gain: 0.000}
    - {price: medium, utility: low, fit: high, room: unknown, load: medium, do: simple, seen: 297, gain: 0.000}
    - {price: medium, utility: medium, fit: medium, room: high, load: high, do: detailed, seen: 569, gain: 0.000}
    - {price: medium, utility: medium, fit: high, room: unknown, load: medium, do: simple, seen: 779, gain: 0.000}
    - {price: medium, utility: medium, fit: high, room: unknown, load: high, do: simple, seen: 26, gain: 0.000}
    - {price: medium, utility: high, fit: medium, room: high, load: high, do: detailed, seen: 93, gain: 0.000}
    - {price: medium, utility: high, fit: high, room: unknown, load: low, do: simple, seen: 2362, gain: 0.000}
    - {price: medium, utility: high, fit: high, room: unknown, load: medium, do: simple, seen: 117, gain: 0.000}
    - {price: high, utility: high, fit: high, room: unknown, load: low, do: simple, seen: 60, gain: 0.000}
  drift:
    - {price: medium, deviation: high, slack: high, waiting: low, do: carry-on, seen: 81, gain: 0.000}
    - {price: medium, deviation: high, slack: high, waiting: medium, do: carry-on, seen: 79, gain: 0.000}
  inform: []
  negotiate: []
  retry: []
