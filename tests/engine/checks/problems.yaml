# `line` goes between a timed source `in` and an exit `out`; `source` replaces the source.
# `finds` lists every problem with its place, and `says` is part of their text.
parts:
  - &m {name: m, type: PROCESS, duration: 1}
  - &b {name: b, type: BUFFER, capacity: 2}
  - &in {name: in, type: CREATE}
  - &out {name: out, type: DISPOSE}
  - &wait {name: wait, type: DELAY, duration: 1}
  - &saturated {name: in, type: CREATE, saturated: true}
  - &R [{name: R}]
  - &crew [{name: crew}]
  - &take {name: take, type: SEIZE, resource: R}
  - &free {name: free, type: RELEASE, resource: R}
  - &again {name: again, type: DECIDE, branches: [{to: b, chance: 0.1}]}
  - &A {name: A, type: STATION, node: a}
  - &B {name: B, type: STATION, node: b}
  - &trip {name: trip, type: TRANSPORT, fleet: cart, destination: B}
  - &cart [{name: cart, kind: vehicle, speed: 1}]
  - &nodes [{name: a}, {name: b}]
  - &arm [{name: arm, speed: 1, accel: 1, payload_max: 5}]

cases:
  a plain line:
    source: *saturated
    line: [{<<: *m, duration: 'TRIA(1, 2, 3)', mtbf: 50, mttr: 2}, *b, {<<: *m, name: n}]
    finds: []
  a mean time that works out negative:
    line: [{<<: *m, mtbf: 50, mttr: shift - 5}]
    parameters: {shift: 1}
    finds: [E_NEGATIVE_TIME blocks.m.mttr]
  many problems at once:
    line: [{<<: *m, duration: EXPO(tme), resource: lathe}, {<<: *b, next: uot}]
    parameters: {time: 1}
    finds:
      - E_EXPRESSION blocks.m.duration
      - E_UNKNOWN_NAME blocks.m.resource
      - E_UNKNOWN_NAME blocks.b.next
      - E_UNREACHABLE blocks.out
    says: Did you mean 'time'?

  # Names
  two blocks of one name: {line: [*m, *m], finds: [E_DUPLICATE_NAME blocks]}
  a block named like a resource:
    line: [{<<: *m, name: R}]
    resources: *R
    finds: [E_DUPLICATE_NAME blocks.R]
    says: "resource: R"
  a parameter named like the clock:
    {line: [], parameters: {now: 1}, finds: [W_HIDDEN_NAME parameters.now]}

  # Routes
  no exit:
    {blocks: [{<<: *in, interarrival: 1}, *m], finds: [E_DEAD_END blocks.m.next]}
  no source: {blocks: [*m, *out], finds: [E_NO_SOURCE blocks]}
  into a source:
    {line: [{<<: *in, name: more, interarrival: 1}], finds: [E_LINK_TO_SOURCE blocks.in.next]}
  a skipped stretch:
    line: [{<<: *m, next: out}, *b, {<<: *m, name: n}]
    finds: [E_UNREACHABLE blocks.b]
    says: nor the 1 after it
  a chance swept to 1:
    line: [{<<: *again, branches: [{to: out, chance: 1}]}, *m]
    finds: [W_UNREACHABLE blocks.m]
  a loop with no way out:
    line: [{<<: *m, next: m}]
    finds: [E_UNREACHABLE blocks.out, W_NO_EXIT blocks.in]
  stations reached by a sequence:
    source: {<<: *in, interarrival: 1, sequence: plan}
    line: [{name: go, type: ROUTE, next: out}, {name: S, type: STATION, alias: Saw}, {<<: *m, next: go}]
    sequences: [{name: plan, steps: [{station: Saw}]}]
    finds: []
  a route without sequences: {line: [{name: go, type: ROUTE}], finds: [W_NO_SEQUENCE blocks.go]}

  # Sources
  no arrivals: {source: *in, line: [], finds: [E_MISSING blocks.in]}
  two kinds of arrival:
    {source: {<<: *saturated, interarrival: 1}, line: [*m], finds: [E_CONFLICT blocks.in.saturated]}
  a start time beside absolute times:
    {source: {<<: *in, times: [1], start_time: 5}, line: [], finds: [W_NO_EFFECT blocks.in.start_time]}
  no gap between arrivals:
    {source: {<<: *in, interarrival: EXPO(0)}, line: [], finds: [E_ZERO_TIME blocks.in.interarrival]}
  a few arrivals at once: {source: {<<: *in, interarrival: 0, max_arrivals: 9}, line: [], finds: []}
  rare gaps: {source: {<<: *in, interarrival: 'DISC(0, 0.99999, 5, 0.00001)'}, line: [], finds: []}
  saturated into a delay:
    source: *saturated
    line: [*b, *wait, *m]
    finds: [E_UNLIMITED_SOURCE blocks.in.saturated, W_BUFFER_NEVER_FILLS blocks.b]
  saturated with some scrap:
    {source: *saturated, line: [{<<: *again, branches: [{to: out, chance: 0.1}]}, *m], finds: []}
  too many parts:
    source: {<<: *in, interarrival: 1, parts_per_arrival: 1000000000}
    line: []
    finds: [E_LIMIT blocks.in.parts_per_arrival]

  # Blocks
  chances above 1:
    line: [{<<: *again, branches: [{chance: 0.7}, {chance: 1}]}]
    finds: [E_CHANCES blocks.again.branches]
  chances and conditions:
    line: [{<<: *again, branches: [{chance: 0.7}, {when: 'true'}]}]
    finds: [E_CONFLICT blocks.again.branches.1.when]
  an output that is not there:
    {line: [{name: l, type: LOGIC, outputs: [out], pick: 1}], finds: [E_EXPRESSION blocks.l.pick]}
  an assignment to a parameter:
    line: [{name: a, type: ASSIGN, set: {p: 1, entity.x: 2}}]
    parameters: {p: 1}
    finds: [E_ASSIGN_TARGET blocks.a.set]
  a signal that nobody sends:
    {line: [{name: h, type: HOLD, signal: go}], finds: [W_SIGNAL_NEVER_SENT blocks.h.signal]}
  nothing to separate: {line: [{name: s, type: SEPARATE}], finds: [W_NO_BATCH blocks.s]}
  a store that is not there:
    {line: [{name: j, type: MATCH, stores: {A: 2}}], finds: [E_VALUE blocks.j.stores]}

  # Stations and resources
  a resource and machines of its own:
    line: [{<<: *m, resource: R, machines: 2}]
    resources: *R
    finds: [E_CONFLICT blocks.m.machines]
  mtbf alone: {line: [{<<: *m, mtbf: 5}], finds: [E_MISSING blocks.m.mtbf]}
  a random mtbf: {line: [{<<: *m, mtbf: EXPO(5), mttr: 1}], finds: [E_EXPRESSION blocks.m.mtbf]}
  no uptime: {line: [{<<: *m, mtbf: 0, mttr: 1}], finds: [E_ZERO_TIME blocks.m.mtbf]}
  no machine: {line: [{<<: *m, machines: 0}], finds: [E_MISSING blocks.m]}
  more than there is: {line: [{<<: *m, quantity: 2}], finds: [E_QUANTITY blocks.m.quantity]}
  balking to nowhere:
    {line: [{<<: *m, balk_if: queue_length > 2}], finds: [E_QUEUE_NO_LEAVE_LINK blocks.m]}
  reserving in a zero buffer:
    line: [{<<: *m, hold_until_space: true}, {<<: *b, capacity: 0}]
    finds: [E_HOLD_SPACE_TARGET blocks.m.hold_until_space]
  a setup key without a setup:
    {line: [{<<: *m, initial_key: A}], finds: [W_NO_EFFECT blocks.m.initial_key]}
  all units by working time:
    line: [*m]
    failures: [{name: f, resources: [m], uptime: 5, downtime: 1, all_units: true}]
    finds: [E_CONFLICT failures.f.all_units]
  never released: {line: [*take], resources: *R, finds: [W_NEVER_RELEASED blocks.take]}
  never seized:
    line: [*free]
    resources: *R
    finds: [W_NEVER_SEIZED blocks.free, W_UNUSED_RESOURCE resources.R]
  preempting a set:
    line: [{<<: *m, resource: S, preempt: true}]
    resources: *R
    resource_sets: [{name: S, members: [R]}]
    finds: [E_PREEMPT_RESOURCE_SET blocks.m.preempt]
  preempting what a SEIZE keeps:
    line: [*take, *free, {<<: *m, resource: R, preempt: true}]
    resources: *R
    finds: [E_PREEMPT_SCOPE blocks.m.preempt]
  preempting a blocked machine:
    {line: [{<<: *m, preempt: true}, *b], finds: [E_PREEMPT_BLOCKING blocks.m.preempt]}
  a shift larger than the resource:
    line: [{<<: *m, resource: R}]
    resources: [{name: R, capacity: 1, schedule: s}]
    schedules: [{name: s, points: [[8, 2], [16, 0]], repeat: true}]
    finds: [E_SCHEDULE resources.R.schedule]
  a shift larger than the fleet:
    line: [{<<: *m, worker_fleet: crew}]
    fleets: [{name: crew, schedule: s}]
    schedules: [{name: s, points: [[8, 2], [16, 0]], repeat: true}]
    finds: [E_FLEET_TOO_SMALL fleets.crew.schedule]
  a week without a date:
    line: []
    simulation: {timezone: ../Mars}
    schedules: [{name: s, weekly: {mon: [['8:00', '16:00', 1]]}}]
    finds: [E_MISSING schedules.s.weekly, E_UNKNOWN_NAME simulation.timezone]

  # Expressions
  a negative time: {line: [{<<: *m, duration: -1}], finds: [E_NEGATIVE_TIME blocks.m.duration]}
  likely negative draws:
    line: [{<<: *m, duration: '60 * NORM(1, 1)'}, {<<: *wait, duration: 'NORM(5, 1)'}]
    finds: [W_NEGATIVE_TIME blocks.m.duration]
  parameters out of order:
    line: [{<<: *m, duration: 'TRIA(1, p, 2)'}]
    parameters: {p: 3}
    finds: [E_EXPRESSION blocks.m.duration]
    says: TRIA(1, 3, 2) needs low <= mode <= high
  a parameter that looks like an expression:
    line: [{<<: *m, duration: p}]
    parameters: {p: EXPO(2)}
    finds: [E_EXPRESSION blocks.m.duration]
  a fault in a branch that may never run:
    {line: [{<<: *m, duration: 'IF(TNOW < 0, 1 / 0, 1)'}], finds: []}
  a context name elsewhere:
    {line: [{<<: *m, duration: queue_length}], finds: [E_EXPRESSION blocks.m.duration]}
  an attribute without a part:
    source: {<<: *in, interarrival: entity.id}
    line: []
    finds: [E_EXPRESSION blocks.in.interarrival]
  a misspelt attribute:
    line: [{name: a, type: ASSIGN, set: {entity.size: 2}}, {<<: *m, duration: entity.sise}]
    finds: [W_ATTRIBUTE_NEVER_SET blocks.m.duration]
    says: Did you mean 'size'?
  names in state functions:
    line: [{<<: *m, duration: 'NQ("m") + NS("b")', next: {delay: 'NQ("b")'}}, *b]
    finds: [E_EXPRESSION blocks.m.next.delay, W_HIDDEN_QUEUE blocks.m]
  a ragged table:
    line: [{<<: *m, duration: 'TABLE("t", 1, 1)'}]
    tables: [{name: t, keys: [1, 2], columns: [1, 2], values: [[1, 2], [3]]}]
    finds: [E_TABLE tables.t.values]

  # Blocking
  a delay before a buffer: {line: [*m, *wait, *b], finds: [W_HIDDEN_QUEUE blocks.wait]}
  arrivals that wait outside: {line: [*b, *m], finds: [W_HIDDEN_QUEUE blocks.in]}
  arrivals that are lost: {source: {<<: *in, interarrival: 1, when_full: lose}, line: [*b, *m], finds: []}
  a buffer too small for its batch:
    {line: [*m, *b, {name: lot, type: BATCH, size: 3}], finds: [W_BATCH_NEVER_FILLS blocks.lot.size]}
  a buffer just large enough: {line: [*m, *b, {name: lot, type: BATCH, size: 2}], finds: []}
  a rework loop:
    source: *saturated
    line: [*b, *m, *again]
    finds: [W_BLOCKING_LOOP blocks.b]
    says: b → m → b
  a rework loop with an unlimited queue:
    {source: *saturated, line: [*b, *m, {<<: *m, name: n}, *again], finds: []}
  a loop through a shared machine:
    line: [{<<: *m, resource: R}, *b, {<<: *m, name: n, resource: R}]
    resources: *R
    finds: [W_BLOCKING_LOOP blocks.m]
  a loop through a worker who stays:
    line: [{<<: *m, worker_fleet: crew, worker_when_blocked: stays}, *b, {<<: *m, name: n, worker_fleet: crew}]
    fleets: *crew
    finds: [W_BLOCKING_LOOP blocks.m]
  no loop through a worker who leaves:
    line: [{<<: *m, worker_fleet: crew}, *b, {<<: *m, name: n, worker_fleet: crew}]
    fleets: *crew
    finds: []
  the worker released last:
    line: [{<<: *take, worker_fleet: crew}, *free, {<<: *free, name: last, resource: crew}, *b]
    resources: *R
    fleets: *crew
    finds: [W_RELEASE_NEVER_BLOCKS blocks.last, W_HIDDEN_QUEUE blocks.last]

  # Handling
  an unknown fleet: {line: [{<<: *m, worker_fleet: crew}], finds: [E_WORKER_FLEET blocks.m.worker_fleet]}
  a worker without a place or the skill:
    line: [{<<: *m, worker_fleet: crew, worker_skill: weld}]
    fleets: [{name: crew, speed: 1}]
    network: {nodes: *nodes}
    finds: [E_WORKER_NO_NODE blocks.m, E_WORKER_SKILL_UNKNOWN blocks.m.worker_skill]
  a transport:
    {line: [*A, *trip, *B], fleets: *cart, network: {nodes: *nodes, segments: [{from: a, to: b}]}, finds: []}
  no path:
    {line: [*A, *trip, *B], fleets: *cart, network: {nodes: *nodes}, finds: [E_NO_PATH fleets.cart]}
  no way back:
    line: [*A, *trip, *B]
    fleets: *cart
    network: {nodes: *nodes, segments: [{from: a, to: b, two_way: false}]}
    finds: [W_NO_PATH fleets.cart]
    says: from node 'b' to node 'a'
  no origin:
    line: [*trip, *B]
    fleets: *cart
    network: {nodes: *nodes, segments: [{from: a, to: b}]}
    finds: [W_NO_ORIGIN blocks.in]
  too heavy:
    line: [{name: r, type: MOTION, profile: arm, segments: [{kind: move, distance_m: 1, payload_kg: 6}]}]
    motion_profiles: *arm
    finds: [E_PAYLOAD blocks.r.segments.0.payload_kg]
  one cobot on both sides:
    line:
      - *trip
      - {name: B, type: STATION, tending: {}}
      - *m
      - {<<: *trip, name: away, destination: C}
      - {name: C, type: STATION}
    fleets: [{name: cart, kind: vehicle, arm: arm}]
    motion_profiles: *arm
    finds: [W_TENDING_DEADLOCK blocks.B.tending]
  one cobot on both sides of a SEIZE and its RELEASE:
    line:
      - *trip
      - {name: B, type: STATION, tending: {}}
      - *take
      - *wait
      - *free
      - {<<: *trip, name: away, destination: C}
      - {name: C, type: STATION}
    resources: *R
    fleets: [{name: cart, kind: vehicle, arm: arm}]
    motion_profiles: *arm
    finds: [W_TENDING_DEADLOCK blocks.B.tending]
  a machine that need not wait for the cobot's pick:
    line:
      - *trip
      - {name: B, type: STATION, tending: {}}
      - *m
      - {name: outfeed, type: STATION}
      - {<<: *trip, name: away, destination: C}
      - {name: C, type: STATION}
    fleets: [{name: cart, kind: vehicle, arm: arm}]
    motion_profiles: *arm
    finds: []
  a saturated source whose parts balk:
    source: *saturated
    line: [{<<: *m, queue_capacity: 2, balk_if: queue_length >= 2, leave_to: out}]
    finds: [E_UNLIMITED_SOURCE blocks.in.saturated]
  two saturated sources that meet:
    source: {<<: *saturated, next: pair}
    line: [{<<: *saturated, name: lids, part_type: LID}, {name: pair, type: MATCH}, *m]
    finds: [E_UNLIMITED_SOURCE blocks.in.saturated, E_UNLIMITED_SOURCE blocks.lids.saturated]
  a saturated source that waits for the other kind:
    source: {<<: *saturated, next: pair}
    line: [{<<: *saturated, name: lids, part_type: LID}, *m, {name: pair, type: MATCH}]
    finds: []
  a holding cost for a type that nothing makes:
    line: []
    part_types: [{name: part, holding_cost: 1}, {name: prat, holding_cost: 1}]
    finds: [W_NO_EFFECT part_types.prat]
    says: Did you mean 'PART'?
  the stores of a MATCH:
    line:
      - {name: pair, type: MATCH}
      - {name: last, type: RECORD, value: NS("pair_match_store_1")}
      - {name: beyond, type: RECORD, value: NS("pair_match_store_2")}
    finds: [E_EXPRESSION blocks.beyond.value]
  fields that their block does not read:
    line:
      - {name: gaps, type: RECORD, kind: time_between, value: 2}
      - {<<: *m, action: Delay, quantity: 2}
    finds: [W_NO_EFFECT blocks.gaps.value, W_NO_EFFECT blocks.m.quantity]
  the queue of a resource that is named like a buffer:
    source: *saturated
    line: [{<<: *b, name: R}, {<<: *m, resource: R, duration: 1 + NQ("R")}]
    resources: *R
    finds: []
