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
  date: "2026-12-25"
rules:
- {dtype: complex64, n: 1..8, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 1..16, batch: 1025..16384, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 1..64, batch: 1..1024, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], batch: 16385.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular, torch]}
- {dtype: [float32, float64], n: 17..64, batch: 1025..16384, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 65..608, batch: 1..16384, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: float32, n: 609.., batch: 1..2, use: [torch, custom:blocked]}
- {dtype: float64, n: 609.., batch: 1..2, use: [torch, triangular]}
- {dtype: [float32, float64], n: 609.., batch: 3..16384, use: [custom:blocked, cublas_batched, triangular]}
