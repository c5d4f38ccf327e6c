# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: inv
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
rules:
- {dtype: float64, n: 1..16, use: [custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], n: 1..32, use: [custom:packed, custom:spread, cublas_batched, torch]}
- {dtype: [float64, complex64], n: 33..48, batch: 1..1024, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 1..64, batch: 1..256, use: [custom:spread, custom:packed, torch]}
- {n: 1..96, batch: 1..64, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 97..208, batch: 1, use: [custom:packed, custom:spread, torch, cusolver_looped]}
- {n: 1..512, use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched, torch]}
- {n: 513..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 513..1024, use: [custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, n: 1025..2048, batch: 3..4, use: [cusolver_looped, triangular]}
- {n: 1025..2048, batch: 1..4, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: float32, n: 2049..2816, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 2817..8192, batch: 1, use: [custom:blocked, torch]}
