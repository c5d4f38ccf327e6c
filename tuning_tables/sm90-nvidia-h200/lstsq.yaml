# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lstsq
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
- {dtype: float32, n: 1..8, batch: 65537.., use: [custom:spread, custom:packed, custom:blocked, cublas_batched, torch]}
- {dtype: [complex64, complex128], n: 33..304, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex64, n: 1..24, batch: 1..2048, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1..16, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 1..64, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 33..432, batch: 9.., use: [custom:blocked, torch]}
- {dtype: complex128, n: 33..608, batch: 1..32, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 1..4, batch: 65.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 305.., batch: 1..16, use: [custom:blocked, cusolver_looped, torch]}
- {use: [custom:packed, custom:spread, custom:blocked, torch]}
