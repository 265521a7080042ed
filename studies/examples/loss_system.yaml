name: Loss system
description: >-
  Hot castings come whether or not there is room. One that finds the cooling rack full, or waits
  too long for the trim press, is melted again. How should eight places be shared?
time_unit: minutes
simulation: {run_length: 20000, warmup: 500, replications: 20}

parameters:
  patience: 12   # minutes until a casting is too cold to trim

blocks:
  - {name: castings, type: CREATE, interarrival: EXPO(2), when_full: lose}
  - {name: rack, type: BUFFER, capacity: 4}
  - name: trim
    type: PROCESS
    duration: GAMMA(1.7, 0.5)
    mtbf: 150
    mttr: 10
    renege_after: patience
    leave_to: remelt
  - {name: chute, type: BUFFER, capacity: 4}
  - {name: deburr, type: PROCESS, duration: EXPO(3.4), machines: 2}
  - {name: shipped, type: DISPOSE}
  - {name: remelt, type: DISPOSE}

scenarios:
  Long rack:
    blocks.rack.capacity: 7
    blocks.chute.capacity: 1
  Long chute:
    blocks.rack.capacity: 1
    blocks.chute.capacity: 7
  Heated rack:
    parameters.patience: 60
