simulation: {run_length: 12000, warmup: 200}
tables:
  - name: walk
    keys: [inlet, saws, mills, bench]
    columns: [saws, mills, bench]
    values: [[0.4, 0.9, 1.2], [0, 0.5, 0.8], [0.5, 0, 0.3], [0.8, 0.3, 0]]
resources:
  - {name: saw, cost_busy: 2, cost_idle: 1}
  - {name: old_mill, cost_busy: 3}
  - {name: new_mill, cost_busy: 5, cost_per_use: 1}
  - {name: fitter, capacity: 2, discipline: lowest, rank_by: entity.due}
resource_sets:
  - {name: any_mill, members: [old_mill, new_mill], rule: least_busy}
part_types:
  - {name: shaft, holding_cost: 0.1}
sequences:
  - name: short
    steps:
      - {station: saws, values: {work: 1.0}}
      - {station: bench, values: {work: 2.0}}
  - name: long
    steps:
      - {station: mills, values: {work: 2.5}}
      - {station: saws, values: {work: 1.5}}
      - {station: mills, values: {work: 2.0}}
      - {station: bench, values: {work: 2.5}}
blocks:
  - {name: plates, type: CREATE, interarrival: EXPO(3), part_type: plate, sequence: short, next: order}
  - {name: shafts, type: CREATE, interarrival: EXPO(3.2), part_type: shaft, sequence: long}
  - {name: order, type: ASSIGN, set: {entity.due: "TNOW + UNIF(10, 40)"}}
  - {name: inlet, type: STATION}
  - {name: move, type: ROUTE, duration: 'TABLE("walk", from_station, to_station)', next: lateness}
  - {name: saws, type: STATION}
  - {name: cut, type: PROCESS, resource: saw, duration: "ERLANG(entity.work, 2)", next: move}
  - {name: mills, type: STATION}
  - {name: mill, type: PROCESS, resource: any_mill, duration: EXPO(entity.work), next: move}
  - {name: bench, type: STATION}
  - {name: fit, type: PROCESS, resource: fitter, duration: "entity.work * UNIF(0.6, 1.2)", next: move}
  - {name: lateness, type: RECORD, kind: tally, value: TNOW - entity.due}
  - {name: done, type: DISPOSE}
