# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: slogdet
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
- {dtype: [float64, complex64], n: 17..64, batch: 1..1024, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 65..96, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 129.., use: [torch, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 1217.., batch: 1, use: [torch]}
- {batch: 129.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
- {dtype: [float32, float64, complex64], n: 1..208, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, batch: 1..8, use: [custom:packed, custom:spread, torch]}
- {use: [custom:spread, custom:packed, custom:blocked, cublas_batched, torch]}
