name: Operator cell
description: >-
  One operator walks between three machines and loads each, which then runs by itself. Do more
  places between the machines help, or only a second operator?
time_unit: seconds
simulation: {run_length: 400000, warmup: 10000, replications: 20}

network:   # metres
  nodes:
    - {name: at_lathe, x: 0, y: 0}
    - {name: at_mill, x: 5, y: 0}
    - {name: at_drill, x: 5, y: 4}
  segments:
    - {from: at_lathe, to: at_mill}
    - {from: at_mill, to: at_drill}
    - {from: at_drill, to: at_lathe}

fleets:
  - {name: operator, kind: worker, count: 1, speed: 1.2}

resources: [{name: lathe}, {name: mill}, {name: drill}]

failures:
  - {name: jam, resources: [lathe, mill, drill], uptime: EXPO(7200), downtime: EXPO(300)}

# Each machine takes three steps: the operator loads it, the operator is let go, and it cuts.
blocks:
  - {name: blanks, type: CREATE, saturated: true}

  - name: load_lathe
    type: SEIZE
    resource: lathe
    worker_fleet: operator
    node: at_lathe
    duration: GAMMA(25, 0.3)
  - {name: leave_lathe, type: RELEASE, resource: operator}
  - {name: turning, type: PROCESS, action: Delay Release, resource: lathe, duration: 70}
  - {name: turned, type: BUFFER, capacity: 3}

  - name: load_mill
    type: SEIZE
    resource: mill
    worker_fleet: operator
    node: at_mill
    duration: GAMMA(30, 0.3)
  - {name: leave_mill, type: RELEASE, resource: operator}
  - {name: milling, type: PROCESS, action: Delay Release, resource: mill, duration: 75}
  - {name: milled, type: BUFFER, capacity: 3}

  - name: load_drill
    type: SEIZE
    resource: drill
    worker_fleet: operator
    node: at_drill
    duration: GAMMA(20, 0.3)
  - {name: leave_drill, type: RELEASE, resource: operator}
  - {name: drilling, type: PROCESS, action: Delay Release, resource: drill, duration: 60}

  - {name: done, type: DISPOSE}

scenarios:
  No buffers:
    blocks.*.capacity: 0
  Twice the places:
    blocks.*.capacity: 6
  Second operator:
    fleets.operator.count: 2
