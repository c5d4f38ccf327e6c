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
  date: "2026-12-31"
rules:
- {n: 1..8, batch: 33.., use: [custom:spread, custom:packed, cublas_batched, torch]}
- {n: 49..64, batch: 129.., use: [custom:packed, custom:spread, custom:blocked]}
- {n: 33..64, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 1..208, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [complex64, complex128], n: 1..352, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, cublas_batched, triangular, torch]}
- {n: 1..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular, torch]}
- {n: 513..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 513..1024, use: [custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, n: 1025..2048, batch: 1, use: [torch, triangular]}
- {dtype: complex128, n: 1025..2048, batch: 1..4, use: [cusolver_looped, triangular]}
- {n: 1025..2048, batch: 1..4, use: [custom:blocked, torch, triangular]}
- {dtype: float32, n: 2049..2816, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 2817..8192, batch: 1, use: [custom:blocked, torch]}
