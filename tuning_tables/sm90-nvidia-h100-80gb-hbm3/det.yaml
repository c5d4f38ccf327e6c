# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: det
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-29"
  note: "Fitted to the measurements of slogdet."
rules:
- {n: 1..64, batch: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1025..2048, batch: 2..4, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 2049..8192, batch: 2, use: [cusolver_looped, custom:blocked]}
- {n: 1..512, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
- {dtype: [float64, complex64, complex128], n: 1..128, batch: 1..2, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 2049..4096, batch: 2..8, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 1..2048, batch: 1, use: [torch, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 1025..2048, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: float32, n: 2049..8192, batch: 1..2, use: [torch, cusolver_looped]}
- {dtype: complex128, n: 129..2048, batch: 1..32, use: [custom:blocked, cusolver_looped, torch]}
- {n: 257..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: float32, n: 257..4096, batch: 1..8, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
