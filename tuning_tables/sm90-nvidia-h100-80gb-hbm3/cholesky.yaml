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
  date: "2026-12-29"
rules:
- {dtype: complex128, n: 49..64, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 209..704, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 353..2048, batch: 2, use: [cusolver_looped, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..2048, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: float32, n: 1..8192, batch: 1, use: [torch, custom:blocked]}
- {dtype: [float64, complex64], n: 1..1024, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 129..2048, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 2817..8192, batch: 1..2, use: [cusolver_looped, custom:blocked, torch]}
- {dtype: float32, n: 209..4096, batch: 1..8, use: [custom:blocked, cusolver_looped, torch]}
- {n: 209..2048, batch: 1..32, use: [custom:blocked, torch]}
- {n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, torch]}
