# Real public data. Set CORECAST_MIRROR to take the files from a folder instead of the network.
name: public

cpu:
  catalogs:
    - url: https://raw.githubusercontent.com/Emma926/cpu_selection/dc9038b7600aecbea2fa08573f9b0b5b22a4a0b2/intel_chips_all.json
      sha256: 71008ea242669845ee5430d21a41f1f45667c25aea0ff9824cccf17ffbc8fd61
      credit: Intel ARK data, collected by Wang et al. (Emma926/cpu_selection)
    - url: https://raw.githubusercontent.com/JosuaCarl/cpu-spec-dataset/edf12ad53dcbfaa2f03044b559c9440ab7d63ee4/dataset/intel-cpus.csv
      sha256: f2fd024dd0813d689f3559373dd457637ac99f3691891423998dd29b430b4203
      credit: Intel ARK data, collected by JosuaCarl/cpu-spec-dataset (AGPL-3.0)
      retrieved: 2025-02
    - url: https://raw.githubusercontent.com/suraj1kc/intel-processor-recommendation-system/9b21c22f493953d9c427de4a4c6a72b61068920a/data/intel_processors_flat.csv
      sha256: cc1043cefc1a9511799171e5a72139327a1a97d6bfbf4c948bddc0184d6f85a5
      credit: Intel ARK data, collected by suraj1kc/intel-processor-recommendation-system
    - url: https://raw.githubusercontent.com/Spec-ify/hwapi/1961b90193ad0bc7f46c07fe33e5dcba9b3c3556/parsing/src/cpu/amd/input.csv
      sha256: 90837998374497f46ef7707c8e683a07bf542f56bba787427d1c804be42aeea7
      credit: AMD's client processor specifications, saved by Spec-ify/hwapi
    - url: https://raw.githubusercontent.com/anshchug/Dashboard_database/64ce057571fc36b1d5939b62aabd1652e895d089/Server%20Processor%20Specifications.csv
      sha256: 5ea9dbcae026b098ebd8a5823f45811f84b94b5e4c4a7f7f12cbf8467b2f746a
      credit: AMD's server processor specifications, saved by anshchug/Dashboard_database
    - &geekbench-chart
      url: https://raw.githubusercontent.com/r59q/geekbench-cpu-specs/436ebeea587f10cc192c9c872e0904c65374a25b/cpu-list.v1.json
      sha256: 5c521e697643a21f67fb24307bb6442727e76650116e5d7fde35674fff081811
      credit: Geekbench 6 chart by Primate Labs, saved by r59q/geekbench-cpu-specs (MIT)
    - &passmark
      url: https://raw.githubusercontent.com/clouedoc/hzfind/32181170146fc867b837a32e8e6a0d0c1c0da4ca/assets/passmark.json
      sha256: 7dfc2c65c9ecb2a218e683aa14a44fdce430eca2278135341b69dbec47b2fd9b
      credit: CPU chart by PassMark Software, saved by clouedoc/hzfind (MIT)
      retrieved: 2026-04
    - &nanoreview
      url: https://raw.githubusercontent.com/crfdiab/xbenchmarks/5d4abde7b50612b9152bfae003004b99ec15d057/data/cpus.json
      sha256: 31549dddbd5803c9bb1e559729935505490acce63f0a399b53a214223278de58
      credit: NanoReview's CPU data, saved by crfdiab/xbenchmarks (MIT)
  suites:
    - name: spec2017-speed
      reference: Xeon E-2176G
      withdrawals_from: spec2017-overall
      files:
        - url: https://raw.githubusercontent.com/ashtou/spec17-ml/1c79d3f2fe242b1e5abc87e4db9e2c1485c28284/spec/data/in/input_Int_speed.csv
          sha256: ca9d1364c447209094ba005c98a3848bfcae08de5fbfe69f008b3bd5cf498995
          credit: SPEC CPU®2017 results from spec.org, collected by ashtou/spec17-ml (Apache-2.0)
        - url: https://raw.githubusercontent.com/ashtou/spec17-ml/1c79d3f2fe242b1e5abc87e4db9e2c1485c28284/spec/data/in/input_FP_speed.csv
          sha256: 530838420cc6791336c94bc400b2270415272d04dd2db20b72e9f2072116b1a0
          credit: SPEC CPU®2017 results from spec.org, collected by ashtou/spec17-ml (Apache-2.0)
    - name: spec2017-rate
      reference: Xeon E-2176G
      withdrawals_from: spec2017-overall
      files:
        - url: https://raw.githubusercontent.com/ashtou/spec17-ml/1c79d3f2fe242b1e5abc87e4db9e2c1485c28284/spec/data/in/input_Int_rate.csv
          sha256: c1aaeb412687c73830553f0a918f9a7c560042ad1f09a2d60c975b39847e8f47
          credit: SPEC CPU®2017 results from spec.org, collected by ashtou/spec17-ml (Apache-2.0)
        - url: https://raw.githubusercontent.com/ashtou/spec17-ml/1c79d3f2fe242b1e5abc87e4db9e2c1485c28284/spec/data/in/input_FP_rate.csv
          sha256: c87fa2918fe2f8b889ada215c165f53ea82b732078ca00b85bb2189365c2a3a7
          credit: SPEC CPU®2017 results from spec.org, collected by ashtou/spec17-ml (Apache-2.0)
    - name: spec2017-overall
      reference: Xeon E-2176G
      files:
        - url: https://raw.githubusercontent.com/fjacquet/spec-search/9810b1657cac6464f05f5ab66182e2f75296ec14/mcp_server/src/spec_search_mcp/data/cpu2017-results.csv.gz
          sha256: b3923460b2b9b78bac39ea2d3f7ea35b355cb33255025e35986326186bd9fbc0
          credit: SPEC CPU®2017 results from spec.org, saved by fjacquet/spec-search
    - name: geekbench6
      reference: Xeon E-2176G
      files:
        - &spare-cores
          git: https://github.com/SpareCores/sc-inspector-data
          commit: 804d3c71ddaec2fb0fe443c77b6719bd03a96072
          paths:
            - data/*/*/{lscpu,passmark,redis,compression_text,llm,static_web}/stdout
            - data/*/*/{bw_mem,membench,stressngfull,stressng_benchmarks}/stdout
            - data/*/*/pgbench_postgres_multi_ro_durable/stdout
            - data/*/*/{geekbench/results.json,openssl/parsed.json}
          path_list: resources/sources/geekbench-documents.txt
          sha256: 1e68f3a5a68ca635b6334fd341a852b0e10fe60725b3853430aa60f4460715f2
          only: ["data/*/*/geekbench/stderr"]
          credit: Geekbench 6 runs by Spare Cores (SpareCores/sc-inspector-data, CC BY-SA 4.0)
    # These only feed the advisor. The charts are the files that are named under catalogs.
    - {name: passmark, study: false, files: [*passmark]}
    - {name: geekbench-chart, study: false, files: [*geekbench-chart]}
    - {name: nanoreview, study: false, files: [*nanoreview]}
    - name: openbenchmarking
      study: false
      files:
        - url: https://raw.githubusercontent.com/llesoil/poc_phoronix/66618f84391d7e6f872c886be83c42cf798aedd4/data/merge.csv
          sha256: 07d94058bb33c3308c8c357ca0fbef8f7c5ec78a0f47792412b43841838ff54d
          credit: OpenBenchmarking.org results, collected by llesoil/poc_phoronix
  cloud:
    results:
      - <<: *spare-cores
        only: ["data/*/*/*/{stdout,results.json,parsed.json}"]
        credit: Cloud benchmarks by Spare Cores (SpareCores/sc-inspector-data, CC BY-SA 4.0)
    prices:
      - url: https://raw.githubusercontent.com/ybastide/cloud-pricing/c208253d17e03959cd763c59f524cdfdfd6e0252/fixtures/aws/index.json
        sha256: 02d8669e109b26102585845331411b48aef7825ebc8736472b42098e841ca5c9
        credit: AWS's price list, saved by ybastide/cloud-pricing (MIT)
      - url: https://raw.githubusercontent.com/Cyclenerd/google-cloud-pricing-cost-calculator/fd66b26ff84fee5cdd94f341ea89206e76c06b99/pricing.yml
        sha256: f57ef17c7c01f10e5fd9115dca3ef4fde62eb088edc053af59e6ef27905f4a11
        credit: Google Cloud's prices, by Cyclenerd/google-cloud-pricing-cost-calculator (Apache-2.0)
      - url: https://raw.githubusercontent.com/ybastide/cloud-pricing/c208253d17e03959cd763c59f524cdfdfd6e0252/fixtures/aws/spot.json
        sha256: 0f5ee7be56aa7e83e781c00440aa81c9e9355cfb0103fc53e6107eeaef130674
        credit: AWS's spot prices, saved by ybastide/cloud-pricing (MIT)
        retrieved: 2026-08
      - url: https://raw.githubusercontent.com/andy-diericks/azure-pricing-radar/cf741f25c50759745f8eb5dcaf6c3746669c8f31/data/latest/vm-eu-west.json
        sha256: ffcb7908261b34423dbbd81a607136c3d4ed08b16aeaee8faee6e9db73619b5b
        credit: Azure's retail prices, saved by andy-diericks/azure-pricing-radar (MIT)
        retrieved: 2026-08
      - url: https://raw.githubusercontent.com/andy-diericks/azure-pricing-radar/cf741f25c50759745f8eb5dcaf6c3746669c8f31/data/latest/vm-northeurope.json
        sha256: 28df77333dd49854df916a85887e6e08c0a48dd95927195bdc0f14813c7271e5
        credit: Azure's retail prices, saved by andy-diericks/azure-pricing-radar (MIT)
        retrieved: 2026-08
      # AWS's Frankfurt. It also has the rate at which the next three are converted from euros.
      - url: https://raw.githubusercontent.com/mixxor/eu-cloud-prices/ec4a406ad3bad7c23d9264929719bc9852a40196/prices/aws.json
        sha256: 1c2d8c81146009831dfeabb55956f6717eff31db4d2ec01d16e2212cdaaf2dad
        credit: AWS's prices and the ECB's rate, saved by mixxor/eu-cloud-prices
      - url: https://raw.githubusercontent.com/mixxor/eu-cloud-prices/ec4a406ad3bad7c23d9264929719bc9852a40196/prices/hetzner.json
        sha256: 636b02e157d432fd5b5125b3aed92f014d65ef02f95086ac34927ef8ed139745
        credit: Hetzner's prices, collected by mixxor/eu-cloud-prices
      - url: https://raw.githubusercontent.com/mixxor/eu-cloud-prices/ec4a406ad3bad7c23d9264929719bc9852a40196/prices/ovh.json
        sha256: cca294eb357600e82ebc71fd13baa78b47d284b12aaae7fb886fe7166eee5894
        credit: OVH's prices, collected by mixxor/eu-cloud-prices
      - url: https://raw.githubusercontent.com/mixxor/eu-cloud-prices/ec4a406ad3bad7c23d9264929719bc9852a40196/prices/upcloud.json
        sha256: 5ec85347df911ddb30638e5a079b373fd121d83a775e691832789e6e351fcd97
        credit: UpCloud's prices, collected by mixxor/eu-cloud-prices
  cross_suite_pairs:
    - {suite: geekbench6, trained_on: spec2017-speed}
    - {suite: spec2017-speed, trained_on: geekbench6}
    - {suite: spec2017-rate, trained_on: geekbench6}
    - {suite: spec2017-overall, trained_on: geekbench6}
  # What this preset saves on the paper's protocol of 20 repetitions, each trained anew for 300
  # epochs. Every model takes the first of the same splits.
  repetitions: 20
  dnn: {repetitions: 3, epochs: 60, decay: true, max_steps: 24000, jobs: 2}
  gbt: {repetitions: 3}
  gp: {repetitions: 5, jobs: 2}
  advisor: {repetitions: 3, jobs: 2}

phases:
  traces:
    - pinned_list: resources/sources/traces.txt
      credit: Traces by Alcorta and Gerstlauer (esalcort/phase-aware_pmu_forecasting, GPL-3.0)
  # Caps that keep the study to minutes on a laptop. Without them: 20,000, 5,000 and 3,000.
  max_windows: 10000
  max_transitions: 3000
  lstm_steps: 500
