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
  date: "2026-12-31"
rules:
- {dtype: float64, shared: false, n: 1..4, nrhs: 1..131072, batch: 4097.., use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 5..16, nrhs: 1..2, batch: 9.., use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..32, nrhs: 1..1024, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:packed, custom:spread, triangular, torch]}
- {dtype: complex128, shared: false, n: 49..64, nrhs: 17..64, use: [custom:blocked, custom:packed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 97..128, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 33..128, nrhs: 1..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1..160, nrhs: 1..1024, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: float32, shared: false, n: 97..208, nrhs: 65..256, batch: 129.., use: [custom:spread, custom:packed, triangular, custom:blocked, cublas_batched]}
- {dtype: [float32, float64], shared: false, n: 129..256, nrhs: 1..131072, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, shared: false, n: 353..512, nrhs: 1..256, batch: 1, use: [torch, custom:blocked]}
- {dtype: float32, shared: false, n: 33..704, nrhs: 1..256, batch: 257.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, shared: false, n: 65..1024, nrhs: 1..64, batch: 513.., use: [custom:blocked, custom:spread, custom:packed]}
- {shared: false, n: 97..1024, nrhs: 1..512, batch: 513.., use: [custom:blocked, custom:spread, custom:packed]}
- {shared: false, n: 13..1024, nrhs: 1..8, batch: 257.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular, torch]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 1..131072, batch: 1, use: [custom:blocked, torch]}
- {shared: false, n: 705..1024, nrhs: 1..2048, use: [custom:blocked, torch]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:blocked, triangular, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 705..2048, nrhs: 1..4096, batch: 2..4, use: [custom:blocked, cusolver_looped, triangular, cublas_batched]}
- {dtype: float32, shared: false, n: 1025..2048, nrhs: 1, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: float64, shared: false, n: 257..2048, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 705..2048, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch, triangular]}
- {dtype: float32, shared: false, n: 257..2816, nrhs: 1..2048, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 1025..2816, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 2817..4096, nrhs: 1, batch: 2..4, use: [custom:blocked, cusolver_looped, triangular]}
- {dtype: float32, shared: false, n: 2817..8192, nrhs: 1..512, batch: 1, use: [torch, triangular, cusolver_looped]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1, use: [torch, custom:blocked, triangular, cusolver_looped]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1, batch: 1..2, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: float32, shared: false, n: 2817..8192, nrhs: 1..4096, batch: 1, use: [custom:blocked, torch, triangular]}
