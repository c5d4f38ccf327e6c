# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve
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
- {shared: false, n: 33..1728, nrhs: 1..4, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, n: 49..64, nrhs: 17.., batch: 257.., use: [custom:blocked, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: true, n: 865.., nrhs: 1..16, batch: 513.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: float32, n: 1..32, batch: 1..4096, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 1..48, batch: 2..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 65.., nrhs: 1..8, use: [custom:packed, custom:spread, custom:blocked, triangular, torch]}
- {dtype: float32, shared: false, n: 1..96, batch: 257.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 1..128, nrhs: 17.., batch: 1, use: [custom:spread, custom:packed, torch]}
- {shared: false, n: 1..160, nrhs: 1, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], shared: true, n: 609.., nrhs: 1..16, batch: 17.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: float64, n: 1729.., nrhs: 17.., batch: 2.., use: [triangular, custom:blocked]}
- {dtype: float64, shared: false, n: 1729.., batch: 2.., use: [triangular, custom:blocked]}
- {dtype: complex128, shared: false, n: 129..864, nrhs: 2..32, batch: 1..2, use: [torch, custom:blocked]}
- {dtype: complex128, n: 129..304, nrhs: 1, batch: 1..2, use: [torch, cusolver_looped]}
- {dtype: [complex64, complex128], n: 865.., nrhs: 65.., batch: 1, use: [torch]}
- {dtype: complex128, shared: false, n: 1..304, nrhs: 1..32, batch: 1..2, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, nrhs: 17.., batch: 1, use: [torch]}
- {dtype: [float32, float64], n: 1217.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: complex128, n: 49..64, nrhs: 33.., batch: 65.., use: [custom:blocked, custom:spread, custom:packed]}
- {dtype: float64, shared: false, n: 1217.., batch: 1, use: [torch]}
- {dtype: [complex64, complex128], shared: true, n: 1..208, nrhs: 1..16, batch: 5.., use: [custom:spread, custom:packed, triangular, custom:blocked, cublas_batched]}
- {dtype: complex128, shared: false, batch: 1, use: [torch]}
- {dtype: complex128, shared: true, n: 161.., nrhs: 1..16, use: [triangular, custom:blocked, cublas_batched]}
- {dtype: complex128, n: 865.., batch: 1..2, use: [triangular, cusolver_looped, custom:blocked]}
- {use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched, torch]}
