# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-25"
rules:
- {dtype: [complex64, complex128], n: 1..32, batch: 3.., use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 1..64, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 1..208, batch: 1..2, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], batch: 5.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex64, n: 33..64, batch: 3..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 33..64, batch: 3.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex64, n: 33..64, batch: 257.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 65..1216, batch: 1..4, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 65.., batch: 3.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 209..432, batch: 2, use: [custom:blocked, torch]}
- {dtype: complex128, n: 209.., batch: 1, use: [torch]}
- {dtype: complex64, n: 209.., batch: 1..2, use: [custom:blocked, torch]}
- {dtype: complex128, n: 433.., batch: 2, use: [cusolver_looped, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1217.., batch: 1, use: [torch]}
- {dtype: [float32, float64], n: 1217.., batch: 2..4, use: [custom:blocked, cusolver_looped, cupy, torch]}
