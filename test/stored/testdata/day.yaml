# A robot whose computer is slow: a detailed timetable costs it from 4 to 18 s of standing.
# Its rounds are long and can wait, and its calls are worth little but are urgent. The default
# puts such calls off. "milou train" learns whether that is wise here.
site: day-site.yaml
robots: [{name: fred, model: nomad200, start: [1, 1, 0]}]
control: {unit: 1s}

missions:
  - {name: round-1, release: 0m, importance: 5, task: {sequence: [goto: Shelf, goto: Bench, goto: Lab]}}
  - {name: round-2, release: 4m, importance: 5, task: {sequence: [goto: Shelf, goto: Bench, goto: Lab]}}
  - {name: round-3, release: 8m, importance: 5, task: {sequence: [goto: Shelf, goto: Bench, goto: Lab]}}
  - {name: round-4, release: 12m, importance: 5, task: {sequence: [goto: Shelf, goto: Bench, goto: Lab]}}
  - {name: call-1, release: 70s, deadline: 70s, task: {goto: Fridge}}
  - {name: call-2, release: 123s, deadline: 70s, task: {goto: Post}}
  - {name: call-3, release: 224s, deadline: 70s, task: {goto: Bench}}
  - {name: call-4, release: 275s, deadline: 70s, task: {goto: Bay}}
  - {name: call-5, release: 317s, deadline: 70s, task: {goto: Post}}
  - {name: call-6, release: 427s, deadline: 70s, task: {goto: Fridge}}
  - {name: call-7, release: 474s, deadline: 70s, task: {goto: Bench}}
  - {name: call-8, release: 580s, deadline: 70s, task: {goto: Fridge}}
  - {name: call-9, release: 655s, deadline: 70s, task: {goto: Bench}}
  - {name: call-10, release: 708s, deadline: 70s, task: {goto: Fridge}}
