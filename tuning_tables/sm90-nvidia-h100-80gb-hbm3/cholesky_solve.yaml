# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_solve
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
- {dtype: [complex64, complex128], shared: false, n: 1..32, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {shared: false, n: 49..96, nrhs: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 33..96, nrhs: 1..1024, batch: 17.., use: [custom:packed, custom:spread, custom:blocked, custom:streamed, triangular]}
- {dtype: [float32, float64], shared: false, n: 33..128, nrhs: 513..131072, batch: 3..8, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 33..208, nrhs: 1..32, batch: 1..512, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 33..256, nrhs: 1..4096, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 33..256, nrhs: 1..131072, batch: 1..4, use: [custom:packed, custom:spread, custom:blocked, custom:streamed, cusolver_looped, torch]}
- {shared: false, n: 33..352, nrhs: 9..64, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 257..704, nrhs: 1025..2048, batch: 1..4, use: [custom:streamed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 257..1024, nrhs: 1..256, batch: 5..64, use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: [float64, complex64, complex128], shared: false, n: 353..1024, nrhs: 129..1024, batch: 3..8, use: [custom:blocked, custom:streamed, cublas_batched, cusolver_looped]}
- {dtype: float32, shared: false, n: 353..1024, nrhs: 1025..131072, batch: 1, use: [custom:blocked, torch]}
- {dtype: complex128, shared: false, n: 97..1024, nrhs: 17..64, batch: 5.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched, custom:streamed]}
- {shared: false, n: 705..1024, nrhs: 513..2048, batch: 2.., use: [custom:blocked, cublas_batched, triangular]}
- {shared: false, n: 97..1024, nrhs: 1..16, batch: 65.., use: [custom:streamed, custom:packed, custom:spread]}
- {shared: false, n: 33..1024, nrhs: 1..256, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch, triangular]}
- {shared: false, n: 33..1024, nrhs: 65..1024, batch: 9.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, custom:streamed, triangular]}
- {shared: false, n: 33..1024, nrhs: 1..1024, batch: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {shared: false, n: 1025..2048, nrhs: 1..32, batch: 9..32, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 65..2048, batch: 2.., use: [custom:blocked, triangular, cublas_batched]}
- {dtype: [complex64, complex128], shared: false, n: 1025..2048, nrhs: 5..128, batch: 1..4, use: [custom:streamed, torch]}
- {dtype: [float64, complex64], shared: false, n: 513..2048, nrhs: 33..64, batch: 33.., use: [custom:blocked, cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 257..4096, use: [custom:blocked, torch]}
- {dtype: [float64, complex64], shared: false, n: 97..2048, nrhs: 1..64, batch: 9.., use: [custom:blocked, custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 705..2048, nrhs: 5..4096, batch: 1..4, use: [torch, custom:blocked, triangular]}
- {dtype: [float32, float64], shared: false, n: 97..2048, nrhs: 1..1024, batch: 3.., use: [custom:spread, custom:packed, custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: float64, shared: false, n: 257..2048, nrhs: 33..4096, batch: 1..4, use: [custom:blocked, custom:streamed, torch]}
- {shared: false, n: 1025..2048, nrhs: 1..64, batch: 9..32, use: [custom:blocked, cublas_batched, custom:streamed, triangular]}
- {shared: false, n: 1025..4096, nrhs: 3..64, batch: 2..8, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..4096, nrhs: 2..64, batch: 5..16, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 1025..4096, nrhs: 1..2, batch: 1..8, use: [cusolver_looped, triangular, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..4096, nrhs: 1, batch: 2..16, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: float32, shared: false, n: 2049..4096, nrhs: 1..64, batch: 5..32, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 257..4096, batch: 1..4, use: [custom:blocked, torch]}
- {shared: false, n: 1025..4096, nrhs: 1..256, batch: 1..4, use: [torch, custom:blocked, cusolver_looped, triangular]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..4096, batch: 1, use: [custom:blocked, triangular, cusolver_looped, torch]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1, use: [custom:blocked, torch, triangular]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..64, batch: 3..8, use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..64, batch: 1..4, use: [custom:blocked, cusolver_looped, triangular, custom:streamed]}
