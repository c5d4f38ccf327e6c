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
  date: "2026-12-31"
rules:
- {dtype: float64, n: 1..4, batch: 4097.., use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 25..32, use: [custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], n: 1..48, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 25..48, batch: 65.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 5..128, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..208, batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 353..1024, batch: 2, use: [cusolver_looped, custom:blocked, cupy, torch]}
- {dtype: complex128, n: 129..1024, batch: 1, use: [torch, cusolver_looped]}
- {n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 1025..2048, batch: 2, use: [cusolver_looped, custom:blocked, torch]}
- {dtype: complex64, n: 1025..2048, batch: 1..32, use: [custom:blocked, torch]}
- {n: 1025..2048, batch: 1, use: [torch, cusolver_looped]}
- {n: 1025..2048, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: float32, n: 2049..4096, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 2049..4096, batch: 1..8, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 4097..8192, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 4097..8192, batch: 1..2, use: [cusolver_looped, cusolver_batched, torch]}
