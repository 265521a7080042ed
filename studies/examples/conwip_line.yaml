name: CONWIP line
description: >-
  A job may start only with one of eight cards, which comes back when the job is done. What do more
  cards buy, what do they cost in lead time, and where should the nine places stand?
time_unit: minutes
simulation: {run_length: 40000, warmup: 1000, replications: 20}

resources:
  - {name: cards, capacity: 8}

blocks:
  - {name: orders, type: CREATE, saturated: true}
  - {name: take_card, type: SEIZE, resource: cards}
  - {name: cut, type: PROCESS, duration: "GAMMA(4, 0.7)"}
  - {name: before_bend, type: BUFFER, capacity: 3}
  - {name: bend, type: PROCESS, duration: "GAMMA(4.5, 0.7)", mtbf: 400, mttr: 25}
  - {name: before_weld, type: BUFFER, capacity: 3}
  - {name: weld, type: PROCESS, duration: "GAMMA(5, 0.8)", mtbf: 300, mttr: 20}
  - {name: before_paint, type: BUFFER, capacity: 3}
  - {name: paint, type: PROCESS, duration: "GAMMA(4, 0.5)"}
  - {name: return_card, type: RELEASE, resource: cards}
  - {name: done, type: DISPOSE}

scenarios:
  Five cards:
    resources.cards.capacity: 5
  Twelve cards:
    resources.cards.capacity: 12
  Space before the weld:
    blocks.before_bend.capacity: 2
    blocks.before_weld.capacity: 5
    blocks.before_paint.capacity: 2
