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
  date: "2026-12-29"
rules:
- {dtype: complex128, n: 161..512, batch: 33.., use: [cublas_batched, triangular, custom:blocked]}
- {dtype: float64, n: 257..1024, batch: 65.., use: [cublas_batched, triangular, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 1025..2048, batch: 1, use: [triangular, cusolver_looped, cublas_batched]}
- {dtype: complex128, n: 129..352, batch: 1..16, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: [float64, complex64], n: 705..1024, batch: 5..128, use: [cublas_batched, triangular, cusolver_looped]}
- {dtype: float32, n: 1..512, batch: 9.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {dtype: float32, n: 2049..8192, batch: 1, use: [cusolver_looped, triangular, cublas_batched]}
- {dtype: [float64, complex64, complex128], n: 1025..2048, batch: 1..4, use: [cublas_batched, triangular, cusolver_looped]}
- {n: 1..256, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, n: 513..1024, batch: 3..16, use: [cublas_batched, triangular, cusolver_looped]}
- {dtype: float32, n: 2049..4096, batch: 1..4, use: [cublas_batched, triangular, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 353..1024, batch: 17.., use: [triangular, cublas_batched, custom:blocked]}
- {n: 1..2048, batch: 1..4, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: [float32, float64], n: 1025..2048, batch: 1..32, use: [cublas_batched, triangular, custom:blocked]}
- {dtype: complex128, n: 1..512, use: [custom:spread, custom:packed, cublas_batched, custom:blocked, triangular]}
- {dtype: [float32, float64, complex64], n: 1..1024, use: [custom:spread, custom:packed, custom:blocked, cublas_batched, triangular]}
