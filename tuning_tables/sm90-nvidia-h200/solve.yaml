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
  date: "2026-12-29"
rules:
- {dtype: [complex64, complex128], shared: false, n: 17..32, nrhs: 1..1024, batch: 1..256, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 1025..2048, nrhs: 1, batch: 2..4, use: [cusolver_looped, triangular]}
- {dtype: complex128, shared: false, n: 257..1024, nrhs: 1..256, use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 353..1024, nrhs: 1..1024, batch: 1..4, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64], shared: false, n: 65..1024, nrhs: 1..1024, batch: 2.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched, torch]}
- {dtype: complex128, shared: false, n: 129..512, nrhs: 1..1024, batch: 1..2, use: [torch, custom:blocked]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, shared: false, n: 1..128, nrhs: 1..128, batch: 257.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..128, nrhs: 129..1024, batch: 1..2, use: [custom:packed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 1..1024, nrhs: 65..1024, use: [custom:packed, custom:spread, custom:blocked, triangular, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..32, nrhs: 1..8, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: false, n: 49..64, nrhs: 17..64, batch: 65.., use: [custom:blocked, custom:spread, custom:packed]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 257..2048, nrhs: 1..2048, batch: 1..4, use: [custom:blocked, torch]}
- {shared: false, n: 705..1024, nrhs: 1025..2048, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 1..131072, batch: 1, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 2817..8192, nrhs: 1..4096, batch: 1, use: [torch, custom:blocked]}
- {dtype: float32, shared: false, n: 257..8192, nrhs: 1, batch: 1..2, use: [custom:blocked, triangular, torch, cusolver_looped]}
- {dtype: float32, shared: false, n: 257..4096, nrhs: 1, batch: 1..4, use: [custom:blocked, cusolver_looped, triangular]}
- {dtype: float32, shared: false, n: 1025..2816, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..2048, nrhs: 1, batch: 1..32, use: [custom:blocked, triangular, cublas_batched]}
- {dtype: [complex64, complex128], shared: false, n: 1..1024, nrhs: 1..1024, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: float64, shared: true, n: 1..208, nrhs: 1..16, batch: 9.., use: [custom:packed, custom:spread, triangular, custom:blocked, cublas_batched]}
- {shared: false, n: 257..2048, nrhs: 1, batch: 1..4, use: [custom:blocked, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 1..131072, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1..128, nrhs: 1..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 9..131072, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], n: 1..1024, nrhs: 1..16, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched, torch]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched, torch]}
