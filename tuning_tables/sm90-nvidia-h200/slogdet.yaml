# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: slogdet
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
- {dtype: float64, n: 209..1216, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 65..96, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, n: 209.., batch: 2, use: [cusolver_looped, custom:blocked, cupy]}
- {n: 1..128, batch: 1..2, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, batch: 1..2, use: [torch, cusolver_looped]}
- {n: 1729.., batch: 1, use: [torch]}
- {n: 1..432, batch: 1, use: [custom:spread, custom:packed, torch]}
- {n: 33..608, batch: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], batch: 1, use: [torch]}
- {use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
