# A skill with no action or service is the Go skill of that name.
site:
  bounds: [0, 0, 6, 4]
  places: {desk: {at: [4, 2]}}
robots:
  - {model: turtlebot4, start: [1, 2, 0]}
skills:
  say: {takes: 3s}
missions:
  - name: announce
    task:
      sequence:
        - goto: desk
        - {do: say, with: {text: Your parcel is here}}
