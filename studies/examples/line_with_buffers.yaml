name: Line with buffers
description: >-
  Four stations of one minute each share twelve buffer places. Station 3 breaks down twice as
  often as the others. Where should the places go?
time_unit: minutes
simulation: {run_length: 50000, warmup: 1000, replications: 20}

blocks:
  - {name: source, type: CREATE, saturated: true}
  - {name: station_1, type: PROCESS, duration: 1, mtbf: 120, mttr: 10}
  - {name: buffer_1, type: BUFFER, capacity: 4}
  - {name: station_2, type: PROCESS, duration: 1, mtbf: 120, mttr: 10}
  - {name: buffer_2, type: BUFFER, capacity: 4}
  - {name: station_3, type: PROCESS, duration: 1, mtbf: 60, mttr: 12}
  - {name: buffer_3, type: BUFFER, capacity: 4}
  - {name: station_4, type: PROCESS, duration: 1, mtbf: 120, mttr: 10}
  - {name: done, type: DISPOSE}

# Every scenario moves the twelve places, and none adds any.
scenarios:
  Around station 3:
    blocks.buffer_1.capacity: 0
    blocks.buffer_2.capacity: 6
    blocks.buffer_3.capacity: 6
  All before station 3:
    blocks.buffer_1.capacity: 0
    blocks.buffer_2.capacity: 12
    blocks.buffer_3.capacity: 0
  All after station 3:
    blocks.buffer_1.capacity: 0
    blocks.buffer_2.capacity: 0
    blocks.buffer_3.capacity: 12
  All at the front:
    blocks.buffer_1.capacity: 12
    blocks.buffer_2.capacity: 0
    blocks.buffer_3.capacity: 0
