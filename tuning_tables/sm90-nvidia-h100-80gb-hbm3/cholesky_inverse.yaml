# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_inverse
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
- {dtype: [float32, float64], n: 1..4, use: [custom:packed, custom:spread, triangular]}
- {dtype: [float64, complex64, complex128], n: 9..32, batch: 65..2048, use: [custom:packed, custom:spread, triangular]}
- {dtype: float32, n: 33..512, batch: 1025.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {n: 1..512, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {n: 513..1024, batch: 1..16, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], n: 513..1024, use: [custom:blocked, triangular, cublas_batched]}
- {dtype: [float32, float64], n: 1025..2048, batch: 1..32, use: [custom:blocked, cublas_batched, triangular]}
- {n: 1025..2048, batch: 1..4, use: [custom:blocked, cublas_batched, cusolver_looped]}
- {dtype: float32, n: 2049..4096, batch: 1..4, use: [custom:blocked, cublas_batched, cusolver_looped]}
- {dtype: float32, n: 4097..8192, batch: 1, use: [custom:blocked, cusolver_looped, triangular]}
