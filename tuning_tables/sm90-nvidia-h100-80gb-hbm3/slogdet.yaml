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
  date: "2026-12-31"
rules:
- {dtype: complex64, n: 1..4, use: [custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], n: 5..16, batch: 1..16384, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 1..48, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 49..64, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 1..64, batch: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
- {dtype: [float32, float64, complex64], n: 513..1024, use: [custom:blocked, torch]}
- {dtype: float32, n: 1025..2048, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: complex128, n: 513..2048, batch: 2..32, use: [custom:blocked, cusolver_looped, cublas_batched]}
- {n: 513..2048, batch: 1..4, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 2049..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 4097..8192, batch: 1..2, use: [custom:blocked, cusolver_looped]}
