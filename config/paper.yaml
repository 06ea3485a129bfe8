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
