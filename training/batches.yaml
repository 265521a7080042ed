simulation: {run_length: 15000, warmup: 200}
resources: [{name: press}, {name: tester}]
blocks:
  - {name: blanks, type: CREATE, interarrival: EXPO(1.4)}
  - {name: take, type: SEIZE, resource: press, priority: 1, renege_after: EXPO(6), leave_to: done}
  - {name: form, type: DELAY, duration: "UNIF(0.5, 1.3)"}
  - {name: free, type: RELEASE, resource: press}
  - {name: lot, type: BATCH, size: 3, max_wait: 8}
  - {name: cure, type: PROCESS, duration: "LOGN(3, 1)", queue_capacity: 2}
  - {name: split, type: SEPARATE}
  - {name: test, type: PROCESS, resource: tester, duration: EXPO(0.7), priority: 1}
  - {name: verdict, type: DECIDE, branches: [{to: retest, chance: 0.2}], next: done}
  - {name: retest, type: PROCESS, resource: tester, duration: EXPO(1), preempt: true}
  - {name: done, type: DISPOSE}
