# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_inverse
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
- {dtype: [float64, complex64], n: 17..96, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: [float32, float64], n: 161..1024, batch: 1..16, use: [custom:blocked, custom:packed, custom:spread]}
- {n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, n: 1409..2048, batch: 1, use: [triangular, cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 1025..2048, batch: 1..32, use: [custom:blocked, cublas_batched, triangular]}
- {n: 1025..2048, batch: 1..4, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: float32, n: 2049..4096, batch: 1..4, use: [custom:blocked, cublas_batched, cusolver_looped]}
- {dtype: float32, n: 4097..8192, batch: 1, use: [custom:blocked, cusolver_looped, triangular]}
