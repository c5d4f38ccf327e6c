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
  date: "2026-12-29"
rules:
- {dtype: complex128, n: 129..2048, batch: 2..32, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 257..8192, batch: 2, use: [custom:blocked, cusolver_looped, cublas_batched]}
- {dtype: [float32, float64], n: 5..48, batch: 2..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1..12, batch: 9..262144, use: [custom:spread, custom:packed, torch]}
- {dtype: complex64, n: 257..2048, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float64, n: 161..2048, batch: 2..4, use: [custom:blocked, cusolver_looped, cublas_batched]}
- {dtype: [float32, float64, complex64], n: 1..32, batch: 2..64, use: [custom:packed, custom:spread, torch]}
- {dtype: float32, n: 2817..8192, batch: 1..2, use: [torch, custom:blocked]}
- {dtype: [complex64, complex128], n: 1..64, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 129..352, batch: 1..32, use: [torch, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 1025..2048, batch: 1..4, use: [torch, custom:blocked]}
- {dtype: float32, n: 257..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 257..2048, batch: 1..32, use: [custom:blocked, torch]}
- {n: 1..1024, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
