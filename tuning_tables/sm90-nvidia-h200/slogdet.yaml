# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: slogdet
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
rules:
- {dtype: [complex64, complex128], n: 1..8, batch: 33.., use: [custom:spread, custom:packed, cublas_batched, torch]}
- {dtype: [float32, float64], n: 5..16, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 1..64, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 33..64, batch: 1..1024, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex64, n: 1..160, batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: [complex64, complex128], n: 97..1024, batch: 513.., use: [custom:blocked, custom:spread, custom:packed]}
- {n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
- {dtype: float32, n: 1025..2048, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: complex128, n: 1025..2048, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {n: 1025..2048, batch: 1..4, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 2049..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 4097..8192, batch: 1..2, use: [custom:blocked, cusolver_looped]}
