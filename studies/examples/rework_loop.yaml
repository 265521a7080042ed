name: Rework loop
description: >-
  Boards that fail the test are repaired and tested again, and a few are scrapped. Is space worth
  more before the test, or before the repair bench?
time_unit: minutes
simulation: {run_length: 10000, warmup: 500, replications: 20}

parameters:
  fail_rate: 0.15

blocks:
  - {name: boards, type: CREATE, saturated: true}
  - {name: place, type: PROCESS, duration: "GAMMA(1.0, 0.3)", mtbf: 90, mttr: 5}
  - {name: before_solder, type: BUFFER, capacity: 4}
  - {name: solder, type: PROCESS, duration: "GAMMA(1.0, 0.2)", mtbf: 120, mttr: 6}
  - {name: before_test, type: BUFFER, capacity: 4}
  - {name: test, type: PROCESS, duration: "GAMMA(0.9, 0.5)"}
  - name: verdict
    type: DECIDE
    branches:
      - {when: RAND() < fail_rate, to: before_repair}
  - {name: shipped, type: DISPOSE}

  - {name: before_repair, type: BUFFER, capacity: 4}
  - {name: repair, type: PROCESS, duration: "GAMMA(5, 0.8)"}
  - name: mended
    type: DECIDE
    branches:
      - {chance: 0.1, to: scrapped}
  # Repaired boards go back on a trolley, so the bench never waits for the test. Without it, a
  # full loop would deadlock.
  - {name: trolley, type: DELAY, duration: 2, next: test}
  - {name: scrapped, type: DISPOSE, scrap: true}

scenarios:
  Space before the test:
    blocks.before_test.capacity: 7
    blocks.before_repair.capacity: 1
  Space before the repair:
    blocks.before_test.capacity: 1
    blocks.before_repair.capacity: 7
  Half the faults:
    parameters.fail_rate: 0.075
