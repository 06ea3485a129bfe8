# The offline example. Every file is synthetic: the CPUs, workloads and programs do not exist.
name: example

cpu:
  catalogs:
    - example: catalog.csv
  suites:
    - name: toy-server
      files: [example: server-results.csv]
    - name: toy-desktop
      files: [example: desktop-results.json]

phases:
  traces:
    - example: traces/solver.csv
    - example: traces/encoder.dat
  labels:
    - {trace: solver, file: {example: traces/solver-labels.csv}}
    - {trace: encoder, file: {example: traces/encoder-labels.csv}}
  lstm_steps: 200
