# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_solve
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
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 2..131072, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {shared: false, n: 1..64, nrhs: 1..1024, batch: 17.., use: [custom:spread, custom:packed, custom:streamed, triangular]}
- {dtype: [float32, float64], shared: false, n: 33..128, nrhs: 1025..131072, batch: 3..8, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..128, nrhs: 17..1024, batch: 33.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: complex128, shared: false, n: 65..160, nrhs: 9..64, batch: 33.., use: [custom:packed, custom:spread, custom:blocked, custom:streamed, triangular, cublas_batched]}
- {shared: false, n: 129..256, nrhs: 1..32, batch: 129.., use: [custom:blocked, custom:streamed, custom:spread, custom:packed]}
- {dtype: [float32, float64], shared: false, n: 33..256, nrhs: 9..4096, batch: 1..2, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 33..256, nrhs: 2049..131072, batch: 1..4, use: [custom:packed, custom:spread, custom:blocked, custom:streamed, cublas_batched, torch]}
- {shared: false, n: 65..256, nrhs: 1..32, batch: 1..512, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: false, n: 129..704, nrhs: 17..512, batch: 33.., use: [custom:blocked, triangular, cublas_batched, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 353..704, nrhs: 1..256, batch: 5..64, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..704, nrhs: 9..256, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 33..704, nrhs: 9..2048, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: false, n: 1..704, nrhs: 9..128, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 1..1024, nrhs: 1..4096, batch: 1, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 353..1024, nrhs: 129..1024, batch: 2..8, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {shared: false, n: 1..1024, nrhs: 2..1024, batch: 1..2, use: [custom:streamed, custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..1024, nrhs: 1..16, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 1..131072, batch: 1, use: [custom:blocked, cublas_batched, torch, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 705..1024, nrhs: 1..2048, batch: 33.., use: [custom:blocked, cublas_batched, triangular, custom:streamed]}
- {shared: false, n: 705..1024, nrhs: 257..2048, use: [custom:blocked, cublas_batched, triangular]}
- {shared: false, n: 65..1024, nrhs: 65..1024, batch: 9.., use: [custom:spread, custom:packed, custom:blocked, cublas_batched, custom:streamed, triangular]}
- {shared: false, n: 1..1024, nrhs: 1..1024, batch: 1..16, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, triangular, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1025..2048, nrhs: 3..64, batch: 1..16, use: [custom:streamed, torch, triangular]}
- {dtype: complex128, shared: false, n: 705..2048, nrhs: 9..64, batch: 1..32, use: [custom:blocked, cublas_batched, custom:streamed, triangular]}
- {shared: false, n: 1025..2048, nrhs: 1..64, batch: 5..32, use: [custom:streamed, custom:blocked, cublas_batched]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 65..2048, use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 65..4096, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 705..2048, nrhs: 33..4096, batch: 1..4, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..2048, nrhs: 1..64, batch: 5.., use: [custom:blocked, custom:streamed, custom:spread, custom:packed]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..4096, nrhs: 1, batch: 2..16, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 1..64, batch: 3..32, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {shared: false, n: 1025..4096, nrhs: 5..64, batch: 2..8, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 1025..4096, nrhs: 1..8, batch: 2..8, use: [cusolver_looped, triangular, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 2049..4096, nrhs: 1..64, batch: 5..16, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {shared: false, n: 1025..4096, nrhs: 1..256, batch: 1..4, use: [custom:blocked, torch, cusolver_looped, triangular]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 65..16384, batch: 1, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..64, batch: 3..8, use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..64, batch: 1..4, use: [custom:blocked, torch, cusolver_looped, triangular]}
