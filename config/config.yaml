# The offline example. Every file is synthetic: the CPUs, workloads and programs do not exist.
name: example

cpu:
  catalogs:
    - example: catalog.csv
  suites:
    - name: toy-server
      reference: Fictium Desk D1400
      files: [example: server-results.csv]
    - name: toy-desktop
      reference: Fictium Desk D1400
      files: [example: desktop-results.tsv]
  cloud:
    results: [example: cloud/results.csv]
    prices: [example: cloud/prices.csv]
  # Few draws and a short training, to finish in a few minutes.
  repetitions: 2
  measured: [1, 5, 10]
  advice_trials: 1
  dnn: {epochs: 100, decay: true, fine_tune_steps: 150, jobs: 1}
  gbt: {trees: 40}
  advisor: {repetitions: 1}

phases:
  traces:
    - example: traces/solver.csv
    - example: traces/encoder.dat
  labels:
    - {trace: solver, file: {example: traces/solver-labels.csv}}
    - {trace: encoder, file: {example: traces/encoder-labels.csv}}
  lstm_steps: 100
