# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: inv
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
- {dtype: float64, n: 49..1024, use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched, torch]}
- {dtype: complex128, n: 1025..2048, batch: 2..4, use: [cusolver_looped, triangular]}
- {dtype: [complex64, complex128], n: 1..208, batch: 1, use: [custom:spread, custom:packed, torch]}
- {n: 33..64, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float64, n: 1..16, use: [custom:spread, custom:packed, torch]}
- {n: 257..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: float32, n: 257..8192, batch: 1, use: [custom:blocked, torch]}
- {dtype: float32, n: 257..2816, batch: 1..4, use: [custom:blocked, triangular, cusolver_looped]}
- {n: 257..2048, batch: 1..4, use: [custom:blocked, torch, triangular]}
- {n: 1..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular, torch]}
- {dtype: [float32, float64], n: 1..1024, use: [custom:blocked, triangular, cublas_batched]}
