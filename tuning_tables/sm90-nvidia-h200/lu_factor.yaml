# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_factor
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
- {n: 65..96, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 305..608, use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1..16, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 33..96, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], batch: 129.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: complex128, n: 1..208, batch: 2..4, use: [custom:spread, custom:packed, cusolver_looped, custom:blocked, cupy]}
- {dtype: float32, n: 1..208, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], n: 1217.., batch: 1, use: [torch]}
- {dtype: [complex64, complex128], batch: 1, use: [custom:packed, custom:spread, torch]}
- {use: [custom:spread, custom:packed, custom:blocked, torch]}
