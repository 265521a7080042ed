name: Shift line
description: >-
  Turning runs two shifts, the furnace day and night, and grinding three shifts with a break in
  each. Buffers must carry the work across the gaps. How should sixty places be shared?
time_unit: minutes
simulation: {run_length: 72000, warmup: 2880, replications: 20}   # 50 days, 2 to warm up

schedules:   # [minutes, machines on shift], from 06:00
  - name: two_shifts
    points: [[960, 2], [480, 0]]
    repeat: true
  - name: with_breaks
    points: [[240, 1], [45, 0], [195, 1]]
    repeat: true

resources:
  - {name: lathes, schedule: two_shifts}
  - {name: grinder, schedule: with_breaks}

failures:
  - {name: tool_break, resources: [lathes], uptime: EXPO(600), downtime: "LOGN(30, 20)"}

blocks:
  - {name: bar_stock, type: CREATE, saturated: true}
  - {name: turn, type: PROCESS, resource: lathes, duration: "TRIA(11, 12, 14)"}
  - {name: night_stock, type: BUFFER, capacity: 30}
  - {name: harden, type: PROCESS, duration: 9, mtbf: 2000, mttr: 90}
  - {name: cooling, type: BUFFER, capacity: 30}
  - {name: grind, type: PROCESS, resource: grinder, duration: "GAMMA(8, 0.25)"}
  - {name: done, type: DISPOSE}

scenarios:
  Stock for the night:
    blocks.night_stock.capacity: 50
    blocks.cooling.capacity: 10
  One lathe at night:
    schedules.two_shifts.points: [[960, 2], [480, 1]]
  Stock for the breaks:
    blocks.night_stock.capacity: 10
    blocks.cooling.capacity: 50
