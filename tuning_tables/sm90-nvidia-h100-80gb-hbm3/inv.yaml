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
- {dtype: complex128, n: 705..1024, batch: 2..16, use: [cusolver_looped, triangular, custom:blocked]}
- {dtype: float32, n: 2049..2816, batch: 2..4, use: [triangular, cusolver_looped, custom:blocked]}
- {n: 1..128, batch: 513.., use: [custom:packed, custom:spread, cublas_batched, custom:blocked, triangular, torch]}
- {dtype: [float32, float64, complex64], n: 49..512, batch: 65.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {dtype: [complex64, complex128], n: 1..160, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: float32, n: 257..2048, batch: 1..4, use: [custom:blocked, torch]}
- {n: 33..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1025..2048, batch: 2..4, use: [cusolver_looped, triangular, custom:blocked]}
- {dtype: complex128, n: 513..2048, batch: 1, use: [torch, triangular]}
- {dtype: float32, n: 257..8192, batch: 1, use: [torch, triangular]}
- {n: 33..256, batch: 129.., use: [triangular, cublas_batched, custom:blocked]}
- {n: 1025..2048, batch: 1..4, use: [torch, triangular]}
- {n: 257..1024, batch: 1..16, use: [custom:blocked, torch, triangular]}
- {dtype: [complex64, complex128], n: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1..512, use: [custom:packed, custom:spread, custom:blocked, torch]}
