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
  date: "2026-12-29"
rules:
- {dtype: complex128, shared: false, n: 1..32, nrhs: 1..1024, batch: 1..32, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 25..160, nrhs: 4097..16384, batch: 1..2, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 2049..4096, nrhs: 1..64, batch: 9..32, use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: complex128, shared: false, n: 97..128, nrhs: 2..4, batch: 65.., use: [custom:blocked, custom:packed, custom:spread]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..1024, nrhs: 1..32, batch: 513.., use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 513..704, nrhs: 1..1024, batch: 3..16, use: [custom:blocked, custom:streamed, cusolver_looped, triangular]}
- {dtype: [float32, float64], shared: false, n: 513..2048, nrhs: 257..1024, batch: 9.., use: [custom:blocked, custom:streamed, cublas_batched]}
- {dtype: [complex64, complex128], shared: false, n: 209..1024, nrhs: 257..1024, batch: 5.., use: [custom:packed, custom:spread, custom:blocked, custom:streamed, cublas_batched]}
- {dtype: float32, shared: true, n: 1..160, nrhs: 1..16, batch: 1025.., use: [custom:spread, custom:packed, custom:streamed, custom:blocked, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 2049..4096, nrhs: 1..2, batch: 2..4, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 97..208, nrhs: 1..64, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 33..512, nrhs: 1, batch: 1..4096, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1025..2048, nrhs: 5..128, batch: 1..4, use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 129..704, nrhs: 1..64, batch: 1..128, use: [custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 97..160, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: float32, shared: false, n: 33..1408, nrhs: 65..256, batch: 5..16, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float32, float64], shared: false, n: 705..1024, nrhs: 9..128, batch: 1..8, use: [custom:streamed, custom:blocked, torch]}
- {dtype: [float64, complex64], shared: false, n: 1409..4096, nrhs: 2..64, batch: 9..16, use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: [float32, float64], shared: false, n: 209..2048, nrhs: 1..64, batch: 65.., use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: float32, shared: false, n: 65..704, nrhs: 1..4096, batch: 1, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 513..2816, nrhs: 9..64, batch: 1..8, use: [custom:streamed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..352, nrhs: 9..16, batch: 1..32, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 209..352, nrhs: 9..128, batch: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 2049..4096, nrhs: 3..64, batch: 5..8, use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: float64, shared: false, n: 353..2048, nrhs: 1..2048, batch: 3..4, use: [custom:blocked, custom:streamed, cusolver_looped, triangular]}
- {dtype: [float32, float64], n: 513..1024, nrhs: 1..16, batch: 513.., use: [custom:blocked, triangular, custom:streamed]}
- {dtype: complex128, shared: false, n: 1..208, nrhs: 129..256, batch: 1..32, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, cublas_batched, torch]}
- {dtype: complex128, shared: false, n: 129..1024, nrhs: 129..1024, batch: 9.., use: [custom:blocked, triangular, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 513..2048, batch: 2.., use: [custom:blocked, custom:streamed, cublas_batched]}
- {dtype: [complex64, complex128], shared: false, n: 353..2048, nrhs: 1..64, batch: 5..32, use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: [float64, complex64], shared: false, n: 257..2048, nrhs: 1..64, batch: 17.., use: [custom:blocked, custom:streamed, cublas_batched, triangular]}
- {dtype: float64, shared: false, n: 1025..2048, nrhs: 9..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 2049..16384, batch: 1, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..4, batch: 2..4, use: [cusolver_looped, triangular, custom:streamed]}
- {shared: false, n: 1025..4096, nrhs: 1..4, batch: 2, use: [custom:blocked, cusolver_looped, custom:streamed, triangular]}
- {shared: false, n: 1409..4096, nrhs: 65..256, batch: 2..4, use: [custom:blocked, custom:streamed, cusolver_looped]}
- {shared: false, n: 129..208, nrhs: 257..1024, batch: 9..16, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, cublas_batched]}
- {dtype: float64, shared: false, n: 705..2048, nrhs: 1025..2048, use: [torch, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 49..2048, nrhs: 513..1024, batch: 9.., use: [custom:spread, custom:packed, custom:blocked, custom:streamed, cublas_batched]}
- {dtype: [float64, complex64, complex128], shared: false, n: 257..1024, nrhs: 1..16, batch: 3.., use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..208, nrhs: 65..256, batch: 17..64, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, triangular]}
- {dtype: complex128, shared: false, n: 1409..4096, nrhs: 1..256, batch: 1, use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 353..1024, nrhs: 257..1024, batch: 1, use: [torch, triangular]}
- {shared: false, n: 513..4096, nrhs: 1, batch: 1, use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 17..256, nrhs: 2049..4096, batch: 1..4, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 2049..8192, nrhs: 1, batch: 2..8, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: complex64, shared: false, n: 33..1024, nrhs: 9..256, batch: 17..512, use: [custom:spread, custom:packed, custom:blocked, custom:streamed, triangular]}
- {dtype: float64, shared: false, n: 1..4, nrhs: 1..128, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 129..352, nrhs: 1..64, batch: 1..128, use: [custom:streamed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..704, nrhs: 1..1024, batch: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: true, n: 1..1024, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..128, nrhs: 1..2, batch: 65.., use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [complex64, complex128], shared: false, n: 33..4096, nrhs: 5..256, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 33..1024, nrhs: 2..2048, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: false, n: 705..2048, nrhs: 1..64, batch: 5..32, use: [custom:streamed, custom:blocked, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 1409..4096, nrhs: 1..2, batch: 2..8, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 2049..4096, nrhs: 1, batch: 1..16, use: [cusolver_looped, custom:streamed, triangular]}
- {shared: false, n: 1..32, nrhs: 1..16, batch: 1025.., use: [custom:spread, custom:packed, custom:streamed]}
- {shared: false, n: 33..352, nrhs: 2..256, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 1..704, nrhs: 1..1024, batch: 1..32, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: true, n: 1..1024, nrhs: 1..16, batch: 2049.., use: [custom:packed, custom:spread, custom:blocked, custom:streamed, triangular]}
- {shared: false, n: 33..352, nrhs: 2..1024, batch: 1..8, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..96, nrhs: 5..16, batch: 65.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 1025..4096, use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 1..2048, batch: 2.., use: [custom:blocked, custom:streamed, triangular, cublas_batched]}
- {dtype: float32, shared: false, n: 1025..8192, nrhs: 1..4096, batch: 1, use: [torch, triangular]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, cusolver_looped, custom:streamed, cublas_batched]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 1..131072, batch: 1, use: [custom:blocked, custom:streamed, torch]}
- {shared: false, n: 705..1024, nrhs: 1025..2048, use: [torch, custom:blocked, triangular]}
- {dtype: [float32, float64], shared: false, n: 33..256, nrhs: 1..131072, batch: 1..4, use: [custom:packed, custom:spread, custom:blocked, custom:streamed, torch]}
- {shared: false, n: 1025..4096, nrhs: 1..256, batch: 1, use: [torch, triangular]}
- {shared: false, n: 33..4096, nrhs: 1..64, batch: 1..8, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..2048, nrhs: 1..16, use: [custom:streamed, custom:blocked, custom:packed]}
- {dtype: float32, shared: false, n: 1..8192, nrhs: 1..64, batch: 1..8, use: [custom:streamed, custom:blocked, cublas_batched]}
- {dtype: [float32, float64], shared: false, n: 25..128, nrhs: 9..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], n: 1..1024, nrhs: 1..16, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, triangular]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:blocked, custom:streamed, triangular, cublas_batched, torch]}
