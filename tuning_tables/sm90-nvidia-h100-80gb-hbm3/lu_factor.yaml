# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_factor
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-25"
rules:
- {n: 65..96, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, batch: 2.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: float64, n: 1217.., batch: 1, use: [torch]}
- {dtype: float32, batch: 129.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: complex128, use: [custom:spread, custom:packed, torch]}
- {use: [custom:spread, custom:packed, custom:blocked, torch]}
