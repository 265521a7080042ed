name: Cobot assembly
description: >-
  Housings are assembled by hand and ride a conveyor to a press, which stays blocked until a cobot
  has picked the part for the leak test. Where do eight places help most?
time_unit: seconds
simulation: {run_length: 100000, warmup: 3000, replications: 20}

network:   # metres
  nodes:
    - {name: press_side, x: 0}
    - {name: tester_side, x: 1.5}
  segments:
    - {from: press_side, to: tester_side}

motion_profiles:
  - {name: arm, speed: 1.0, accel: 2.0, collaborative_speed: 0.25}

fleets:
  - {name: cobot, kind: vehicle, speed: 0.5, arm: arm, park: home}

blocks:
  - {name: housings, type: CREATE, saturated: true}
  - {name: assemble, type: PROCESS, duration: "LOGN(50, 20)", machines: 2}
  - {name: belt, type: CONVEYOR, length: 3, spacing: 1, speed: 0.2}
  - {name: before_press, type: BUFFER, capacity: 4}
  - {name: press, type: PROCESS, duration: 19, mtbf: 1500, mttr: 120}

  - name: press_outlet
    type: STATION
    node: press_side
    tending:
      collaborative: true   # people work within its reach, so it moves slowly
      pick:
        - {kind: move, distance_m: 0.6}
        - {kind: pick, time: 1.5}
        - {kind: move, distance_m: 0.6}
  - {name: carry, type: TRANSPORT, fleet: cobot, destination: tester_inlet}
  - name: tester_inlet
    type: STATION
    node: tester_side
    tending:
      place:
        - {kind: move, distance_m: 0.5}
        - {kind: place, time: 2}

  - {name: before_test, type: BUFFER, capacity: 4}
  - {name: leak_test, type: PROCESS, duration: "GAMMA(25, 0.3)", mtbf: 1200, mttr: 150}
  - {name: done, type: DISPOSE}

scenarios:
  All before the test:
    blocks.before_press.capacity: 0
    blocks.before_test.capacity: 8
  Fenced cobot:
    blocks.press_outlet.tending.collaborative: false
  Belt that stops:
    blocks.belt.accumulating: false
