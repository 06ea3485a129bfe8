# The papers' protocols on their authors' files.
name: paper

cpu:
  catalogs:
    - url: https://raw.githubusercontent.com/Emma926/cpu_selection/dc9038b7600aecbea2fa08573f9b0b5b22a4a0b2/intel_chips_all.json
      sha256: 71008ea242669845ee5430d21a41f1f45667c25aea0ff9824cccf17ffbc8fd61
      credit: Intel ARK data, collected by Wang et al. (Emma926/cpu_selection)
  suites:
    - name: spec2006
      reference: Xeon E3-1230
      configuration_key: paper
      microarchitectures: [Sandy Bridge, Ivy Bridge, Haswell, Broadwell, Skylake]
      files:
        - url: https://raw.githubusercontent.com/Emma926/cpu_selection/dc9038b7600aecbea2fa08573f9b0b5b22a4a0b2/spec_speed.json
          git_blob: 96e04632f7e6fdbe236af55aed8c8ed5fa741988
          credit: SPEC CPU®2006 results from spec.org, collected by Wang et al. (Emma926/cpu_selection)
    - name: geekbench3
      reference: Xeon E3-1230
      configuration_key: paper
      microarchitectures: [Sandy Bridge, Ivy Bridge, Haswell, Broadwell, Skylake]
      files:
        - url: https://raw.githubusercontent.com/Emma926/cpu_selection/dc9038b7600aecbea2fa08573f9b0b5b22a4a0b2/geek_data.tar.gz
          git_blob: 74787eac0840fabf02e1ba8d4e1a9658bf9d2cde
          credit: Geekbench 3 results, collected by Wang et al. (Emma926/cpu_selection)
  # The paper's protocol: about 9,000 fits of 300 epochs, which is work for a cluster.
  cases: [new_cpu, new_workload, cross_suite]
  models: [lr, dnn]
  repetitions: 20
  measured: [1, 5, 10, 50]
  dnn: {epochs: 300, fine_tune_steps: 0, jobs: 56}

phases:
  # Five of the paper's six programs, as four-CPU runs. They are not its single-core runs.
  traces:
    - url: https://raw.githubusercontent.com/esalcort/phase-aware_pmu_forecasting/8323b3431263ade857a7f10d55a66aec008f9ef3/Data/set104/605.mcf_s0.csv
      git_blob: 57ef5d64519e49ce216113a2818a2f45bb80d7cf
      credit: Traces by Alcorta and Gerstlauer (esalcort/phase-aware_pmu_forecasting, GPL-3.0)
    - url: https://raw.githubusercontent.com/esalcort/phase-aware_pmu_forecasting/8323b3431263ade857a7f10d55a66aec008f9ef3/Data/set104/607.cactuBSSN_s0.csv
      git_blob: d6326bbb8920011b4ed45358289a997ee9ee5a97
      credit: Traces by Alcorta and Gerstlauer (esalcort/phase-aware_pmu_forecasting, GPL-3.0)
    - url: https://raw.githubusercontent.com/esalcort/phase-aware_pmu_forecasting/8323b3431263ade857a7f10d55a66aec008f9ef3/Data/set104/621.wrf_s0.csv
      git_blob: e5a2201c4a412372b96ca5b6bcdf2d7ba4a71e3a
      credit: Traces by Alcorta and Gerstlauer (esalcort/phase-aware_pmu_forecasting, GPL-3.0)
    - url: https://raw.githubusercontent.com/esalcort/phase-aware_pmu_forecasting/8323b3431263ade857a7f10d55a66aec008f9ef3/Data/set104/644.nab_s0.csv
      git_blob: 74dcd8a83954b1b51438aeb66757ac3da5d83ed1
      credit: Traces by Alcorta and Gerstlauer (esalcort/phase-aware_pmu_forecasting, GPL-3.0)
    - url: https://raw.githubusercontent.com/esalcort/phase-aware_pmu_forecasting/8323b3431263ade857a7f10d55a66aec008f9ef3/Data/set104/649.fotonik3d_s0.csv
      git_blob: b06cc65f2695030e5650ae91881dbe5b7ee4f379
      credit: Traces by Alcorta and Gerstlauer (esalcort/phase-aware_pmu_forecasting, GPL-3.0)
  tune: true
  max_windows: 100000
  max_transitions: 10000
  lstm_steps: 10000
