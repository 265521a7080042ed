name: Robot line
description: >-
  Jobs arrive at random at four robots in series, and are lost when the first buffer is full.
  The robots break down while they work. Do steadier cycles or planned stops help more?
time_unit: seconds
simulation: {run_length: 200000, warmup: 5000, replications: 20}

parameters:
  phases: 1       # of a cycle time: 1 is exponential, and 4 halves its standard deviation
  mtbf: 400       # seconds of work between breakdowns
  mttr: 60

blocks:
  - {name: arrivals, type: CREATE, interarrival: EXPO(12), when_full: lose}
  - {name: buffer_1, type: BUFFER, capacity: 5}
  - {name: Load, type: PROCESS, duration: "ERLANG(6, phases)"}
  - {name: buffer_2, type: BUFFER, capacity: 3}
  - {name: Weld, type: PROCESS, duration: "ERLANG(9, phases)"}
  - {name: buffer_3, type: BUFFER, capacity: 3}
  - {name: Paint, type: PROCESS, duration: "ERLANG(8, phases)"}
  - {name: buffer_4, type: BUFFER, capacity: 3}
  - {name: Test, type: PROCESS, duration: "ERLANG(7, phases)"}
  - {name: done, type: DISPOSE}

failures:
  - name: breakdown
    resources: [Load, Weld, Paint, Test]
    uptime: EXPO(mtbf)
    downtime: EXPO(mttr)
  - name: maintenance   # takes no time until a scenario says so
    resources: [Load, Weld, Paint, Test]
    uptime: 150
    downtime: 0

scenarios:
  Erlang-4 times:
    parameters.phases: 4
  # A stop of 10 s per 150 s of work is assumed to make breakdowns four times rarer.
  Preventive maintenance:
    failures.maintenance.downtime: 10
    parameters.mtbf: 1600
  Both:
    parameters.phases: 4
    failures.maintenance.downtime: 10
    parameters.mtbf: 1600
