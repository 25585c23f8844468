# A delivery by the lift, and the way back.
site: site.yaml
robots:
  - {model: turtlebot4, start: [2, 3, 0], floor: ground}
missions:
  - {name: linen, job: deliver, with: {from: store, to: ward, item: the linen}}
  - {name: return, after: linen, task: {goto: dock}}
