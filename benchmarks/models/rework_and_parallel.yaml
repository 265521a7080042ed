name: Rework and parallel machines
description: >-
  Nine stations, two of them with parallel machines, and a test that sends one part in eight back.
  The serial-line recurrence cannot serve it. Its sixty-four places are split evenly.
simulation: {run_length: 10500, warmup: 500}
blocks:
  - {name: blanks, type: CREATE, saturated: true}
  - {name: saw, type: PROCESS, duration: "GAMMA(0.7, 0.3)", mtbf: 200, mttr: 5}
  - {name: after_saw, type: BUFFER, capacity: 8}
  - {name: turn, type: PROCESS, duration: "GAMMA(2.4, 0.5)", machines: 3, mtbf: 150, mttr: 10}
  - {name: after_turn, type: BUFFER, capacity: 8}
  - {name: mill, type: PROCESS, duration: "GAMMA(0.9, 0.4)", mtbf: 80, mttr: 9}
  - {name: after_mill, type: BUFFER, capacity: 8}
  - {name: drill, type: PROCESS, duration: "GAMMA(0.95, 0.6)", mtbf: 120, mttr: 6}
  - {name: after_drill, type: BUFFER, capacity: 8}
  - {name: wash, type: PROCESS, duration: 0.6}
  - {name: after_wash, type: BUFFER, capacity: 8}
  - {name: grind, type: PROCESS, duration: "GAMMA(1.6, 0.7)", machines: 2, mtbf: 100, mttr: 8}
  - {name: after_grind, type: BUFFER, capacity: 8}
  - {name: test, type: PROCESS, duration: EXPO(0.75)}
  - name: verdict
    type: DECIDE
    branches: [{chance: 0.125, to: before_strip}]
  - {name: after_test, type: BUFFER, capacity: 8}
  - {name: pack, type: PROCESS, duration: "GAMMA(0.7, 0.3)", mtbf: 300, mttr: 12}
  - {name: shipped, type: DISPOSE}

  - {name: before_strip, type: BUFFER, capacity: 8}
  - {name: strip, type: PROCESS, duration: EXPO(4)}
  - {name: trolley, type: DELAY, duration: 2, next: after_wash}
