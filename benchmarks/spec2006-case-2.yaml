# Put after spec2006.yaml. The network's 108 fits take the first two draws of the first test set.
name: spec2006-case-2

cpu:
  cases: [new_workload]
  measured: [5, 10, 50]
  repetitions: 2
  test_sets: 10
  dnn: {test_sets: 1}
