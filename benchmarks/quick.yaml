# Put after config/public.yaml, this gives the figures of docs/results.md.
cpu:
  repetitions: 3
  measured: [10]
  gp: {repetitions: 3}
phases:
  predictors: [dt]
