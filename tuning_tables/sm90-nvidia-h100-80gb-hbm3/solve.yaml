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
  date: "2026-12-31"
rules:
- {dtype: [float64, complex64, complex128], shared: false, n: 1..4, nrhs: 1..8, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 1..16, nrhs: 1..1024, use: [custom:packed, custom:spread, triangular, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: false, n: 49..64, nrhs: 17..64, batch: 65.., use: [custom:blocked, custom:packed, custom:spread]}
- {dtype: float32, shared: false, n: 65..96, nrhs: 1..128, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 97..128, nrhs: 1..512, use: [custom:packed, custom:spread, custom:blocked, triangular, torch]}
- {dtype: [float32, float64], shared: false, n: 33..128, nrhs: 1..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {shared: false, n: 17..160, nrhs: 1..16, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular, torch]}
- {shared: false, n: 49..160, nrhs: 1..4, batch: 257.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: [float32, float64], shared: false, n: 129..256, nrhs: 1..131072, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {shared: false, n: 1..512, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:blocked, triangular, torch]}
- {shared: false, n: 705..1024, nrhs: 1025..2048, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 1..131072, batch: 1, use: [custom:blocked, torch]}
- {shared: false, n: 513..1024, nrhs: 1..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 513..1024, nrhs: 1..1024, use: [custom:blocked, cublas_batched, triangular]}
- {shared: false, n: 1025..2048, nrhs: 1..4096, batch: 2..4, use: [custom:blocked, cusolver_looped, triangular]}
- {dtype: float32, shared: false, n: 1025..2048, nrhs: 1, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: float64, shared: false, n: 257..2048, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 705..2048, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch, triangular]}
- {dtype: float32, shared: false, n: 257..2816, nrhs: 1..2048, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 1025..2816, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 2817..4096, nrhs: 1, batch: 1..4, use: [custom:blocked, cusolver_looped, triangular]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1, batch: 2, use: [custom:blocked, cusolver_looped, triangular]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1, use: [torch, custom:blocked, triangular, cusolver_looped]}
- {dtype: float32, shared: false, n: 2817..8192, nrhs: 1..4096, batch: 1, use: [custom:blocked, torch, triangular]}
