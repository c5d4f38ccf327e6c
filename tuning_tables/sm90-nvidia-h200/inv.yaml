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
  date: "2026-12-29"
rules:
- {dtype: [float32, float64, complex64], n: 257..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 5..8, batch: 1..64, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 1025..2048, batch: 2..4, use: [cusolver_looped, triangular]}
- {dtype: [complex64, complex128], n: 9..32, batch: 65.., use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 65..128, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1..48, batch: 1..256, use: [custom:spread, custom:packed, torch]}
- {n: 257..1024, batch: 2..16, use: [custom:blocked, triangular, cublas_batched]}
- {dtype: float32, n: 257..2816, batch: 1..4, use: [custom:blocked, triangular, torch]}
- {dtype: [complex64, complex128], n: 9..48, batch: 513.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [complex64, complex128], n: 65..1024, batch: 1, use: [custom:packed, custom:spread, torch, triangular]}
- {dtype: [float64, complex64, complex128], n: 1..16, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 257..8192, batch: 1..2, use: [custom:blocked, torch, triangular]}
- {n: 257..2048, batch: 1..4, use: [custom:blocked, torch, triangular]}
- {dtype: [complex64, complex128], n: 1..512, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched, torch]}
- {dtype: [float32, float64], n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched, torch]}
