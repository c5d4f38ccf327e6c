# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky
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
- {dtype: complex128, n: 433.., batch: 2, use: [cusolver_looped, custom:blocked, torch]}
- {dtype: complex128, n: 49..208, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 1..1216, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1217.., batch: 1, use: [torch]}
- {dtype: complex128, n: 49.., batch: 1, use: [torch]}
- {use: [custom:packed, custom:spread, custom:blocked, torch]}
