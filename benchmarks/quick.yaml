# Put after config/public.yaml, this gives the figures of docs/results.md in about a quarter of an hour.
cpu:
  repetitions: 3
  measured: [10]
  gp: {repetitions: 3}
phases:
  predictors: [dt]
