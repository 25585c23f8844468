# A policy, as "milou synthesize" wrote it. docs/synthesis.md explains it.
# The robot starts in state 1. After a state's action it goes on to the state under "then",
# or to that under "else" if the door was shut or the step failed.
agent: 1
start: [1.50, 1.50]
uncertain: ["store-door"]
for: ["parts", "bell"]
last_release: 5s
states:
  1: {pass: "store-door", to: [8.00, 4.06], then: 2, else: 2}
  2: {step: "goto Store", mission: "parts", node: 1, then: 3}
  3: {step: "do load", mission: "parts", node: 2, then: 4}
  4: {step: "goto Lab", mission: "parts", node: 3, then: 5}
  5: {step: "do ring", mission: "bell", node: 0, then: 6}
  6: {stop: true}
