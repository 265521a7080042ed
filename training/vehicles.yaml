simulation: {run_length: 15000, warmup: 200}
network:
  nodes: [{name: north}, {name: east, x: 30}, {name: south, x: 30, y: 20}]
  segments: [{from: north, to: east}, {from: east, to: south}]
fleets:
  - name: carts
    kind: vehicle
    count: 3
    speed: 60
    load_time: 0.2
    unload_time: "TRIA(0.1, 0.2, 0.4)"
    dispatch: nearest
sequences:
  - {name: round, steps: [{station: washer}, {station: oven}]}
blocks:
  - {name: crates, type: CREATE, interarrival: EXPO(1.8), sequence: round}
  - {name: gate, type: STATION, node: north}
  - {name: carry, type: TRANSPORT, fleet: carts, next: belt}
  - {name: washer, type: STATION, node: east}
  - {name: wash, type: PROCESS, duration: "TRIA(0.6, 1, 2)", next: carry}
  - {name: oven, type: STATION, node: south}
  - {name: dry, type: PROCESS, duration: "NORM(2.5, 0.5)", machines: 2, next: carry}
  - {name: belt, type: CONVEYOR, length: 8, spacing: 1, speed: 2}
  - {name: cool, type: DELAY, duration: 3}
  - {name: done, type: DISPOSE}
