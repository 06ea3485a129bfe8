# The paper's protocol on SPEC CPU2006, for docs/results.md: its configurations, and its network
# trained anew for 300 epochs. Run it in a folder that holds spec_speed.rebuilt.json.gz, or put the
# authors' spec_speed.json in its place. This is case 1; add spec2006-case-2.yaml for case 2.
name: spec2006

cpu:
  catalogs:
    - url: https://raw.githubusercontent.com/Emma926/cpu_selection/dc9038b7600aecbea2fa08573f9b0b5b22a4a0b2/intel_chips_all.json
      sha256: 71008ea242669845ee5430d21a41f1f45667c25aea0ff9824cccf17ffbc8fd61
      credit: Intel ARK data, collected by Wang et al. (Emma926/cpu_selection)
  suites:
    - name: spec2006
      files: [spec_speed.rebuilt.json.gz]
      reference: Xeon E3-1230
      configuration_key: paper
      microarchitectures: [Sandy Bridge, Ivy Bridge, Haswell, Broadwell, Skylake]
  cases: [new_cpu]
  models: [lr, dnn, gp]
  repetitions: 10
  dnn: {fine_tune_steps: 0, jobs: 2}
