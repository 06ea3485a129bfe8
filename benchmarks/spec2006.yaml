# The SPEC CPU2006 figures of docs/results.md. Run it in a folder that holds spec_speed.rebuilt.json.gz,
# or put the authors' spec_speed.json in its place.
name: spec2006

cpu:
  catalogs:
    - url: https://raw.githubusercontent.com/Emma926/cpu_selection/dc9038b7600aecbea2fa08573f9b0b5b22a4a0b2/intel_chips_all.json
      sha256: 71008ea242669845ee5430d21a41f1f45667c25aea0ff9824cccf17ffbc8fd61
      credit: Intel ARK data, collected by Wang et al. (Emma926/cpu_selection)
  suites:
    - {name: spec2006, files: [spec_speed.rebuilt.json.gz], reference: Xeon E3-1230}
  cases: [new_cpu, new_workload]
  measured: [5, 10, 50]
  test_sets: 10
  models: [lr, dnn, gp]
  repetitions: 10
  lr: {test_sets: 1}
  dnn: {test_sets: 1, jobs: 2}
