# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_factor
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-25"
rules:
- {dtype: complex64, n: 1..8, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 1..24, batch: 1..256, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], batch: 257.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64], n: 25..96, batch: 1..2, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 25.., batch: 3..32, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: [float32, float64], n: 25.., batch: 33..256, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64], n: 97..208, batch: 2, use: [custom:packed, custom:spread, cusolver_looped, custom:blocked, cupy]}
- {dtype: [float32, float64], n: 97.., batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], n: 209..1728, batch: 2, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 1729.., batch: 2, use: [cusolver_looped, custom:blocked]}
- {dtype: float64, n: 1729.., batch: 2, use: [custom:blocked, cusolver_looped, cupy]}
