# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-29"
rules:
- {dtype: [float32, float64], n: 1..24, batch: 5..512, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 353..2048, batch: 2, use: [cusolver_looped, custom:blocked, torch]}
- {dtype: complex64, n: 257..1024, use: [custom:blocked, torch]}
- {dtype: complex128, n: 49..1024, batch: 257.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 33..48, batch: 1..64, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 9..208, batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 33..256, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 9..8192, batch: 1, use: [torch, custom:blocked]}
- {dtype: float32, n: 2817..8192, batch: 1..2, use: [cusolver_looped, custom:blocked, torch]}
- {n: 1..2048, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: float32, n: 33..4096, batch: 1..8, use: [custom:blocked, cusolver_looped, torch]}
- {n: 129..2048, batch: 1..32, use: [custom:blocked, torch]}
- {n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, torch]}
