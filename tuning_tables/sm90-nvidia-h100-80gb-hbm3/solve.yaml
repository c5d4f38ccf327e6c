# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve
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
- {dtype: float64, n: 1729.., nrhs: 17.., batch: 2.., use: [triangular, custom:blocked]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..48, nrhs: 1..16, batch: 1025.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, shared: true, n: 609.., nrhs: 1..16, batch: 1..1024, use: [triangular, cusolver_looped, cupy]}
- {dtype: complex128, shared: true, n: 49..64, nrhs: 1..16, batch: 4097.., use: [triangular, custom:packed, custom:spread]}
- {dtype: float64, shared: false, n: 1729.., batch: 2.., use: [triangular, custom:blocked]}
- {dtype: float32, shared: false, n: 17.., nrhs: 1..32, batch: 257.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched, torch]}
- {dtype: float32, n: 65..96, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, n: 1217.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: float64, shared: false, n: 1217.., batch: 1, use: [torch]}
- {dtype: complex128, nrhs: 17.., batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 49..64, nrhs: 17.., batch: 129.., use: [custom:blocked, custom:spread, custom:packed]}
- {dtype: [float64, complex64], shared: true, n: 1..208, nrhs: 1..16, batch: 9.., use: [custom:spread, custom:packed, triangular, custom:blocked, cublas_batched]}
- {dtype: complex128, shared: true, n: 161.., nrhs: 1..16, batch: 513.., use: [triangular, custom:blocked, cublas_batched]}
- {use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched, torch]}
