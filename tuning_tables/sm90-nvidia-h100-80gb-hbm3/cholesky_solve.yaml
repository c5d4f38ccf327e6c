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
  date: "2026-12-29"
rules:
- {shared: false, n: 1..64, nrhs: 3..8, batch: 129.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 33..4096, batch: 65.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..160, nrhs: 33..64, batch: 33..256, use: [custom:spread, custom:packed, custom:streamed, triangular, cublas_batched]}
- {dtype: complex128, shared: false, n: 513..1024, nrhs: 513..1024, batch: 1, use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 2817..4096, nrhs: 2..256, batch: 1, use: [torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 513..4096, nrhs: 1, batch: 1, use: [triangular, torch]}
- {shared: false, n: 97..704, nrhs: 1..32, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 513..2048, batch: 3..16, use: [cublas_batched, cusolver_looped, triangular]}
- {dtype: complex128, shared: false, n: 705..1024, nrhs: 9..2048, batch: 65.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: complex128, shared: false, n: 1..1024, nrhs: 17..1024, batch: 257.., use: [custom:packed, custom:spread, triangular, cublas_batched, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..1024, nrhs: 513..1024, batch: 17.., use: [custom:spread, custom:packed, cublas_batched, triangular, custom:streamed]}
- {dtype: [complex64, complex128], shared: false, n: 513..1024, nrhs: 129..1024, batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {shared: false, n: 1..96, nrhs: 129..512, batch: 9..64, use: [custom:packed, custom:spread, custom:streamed, triangular, cublas_batched]}
- {shared: false, n: 33..1024, nrhs: 3..512, batch: 1..2, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float64, shared: false, n: 129..704, nrhs: 1..64, batch: 1..256, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [complex64, complex128], shared: false, n: 13..352, nrhs: 5..256, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 257..352, nrhs: 1..131072, batch: 1, use: [custom:streamed, torch]}
- {dtype: float64, shared: false, n: 1025..2048, nrhs: 129..2048, batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: complex128, shared: false, n: 209..1024, nrhs: 513..1024, batch: 3..16, use: [cublas_batched, cusolver_looped, triangular]}
- {dtype: complex128, shared: false, n: 2817..4096, nrhs: 9..64, batch: 5..8, use: [cublas_batched, custom:streamed, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1409..4096, nrhs: 129..256, batch: 2..4, use: [cusolver_looped, custom:streamed, cublas_batched]}
- {dtype: [float64, complex64, complex128], shared: false, n: 2049..4096, nrhs: 1..4, batch: 2..8, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: complex128, shared: false, n: 513..2048, nrhs: 17..64, batch: 17..32, use: [cublas_batched, custom:streamed, triangular]}
- {dtype: complex128, shared: false, n: 97..4096, nrhs: 1..16, batch: 1, use: [torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 705..1024, nrhs: 3..2048, batch: 1, use: [torch, triangular]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1, use: [triangular, torch]}
- {dtype: complex128, shared: false, n: 513..1024, nrhs: 17..1024, batch: 17.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: float32, shared: false, n: 1025..8192, nrhs: 1..4, batch: 2..4, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 353..1024, nrhs: 257..1024, batch: 5.., use: [custom:packed, custom:spread, cublas_batched, triangular, custom:streamed]}
- {dtype: complex128, shared: false, n: 65..256, nrhs: 33..128, batch: 1..64, use: [custom:spread, custom:packed, custom:streamed, triangular, cublas_batched]}
- {dtype: [float32, float64, complex64], shared: false, n: 2049..4096, nrhs: 1, batch: 2..16, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: complex128, shared: false, n: 1409..4096, nrhs: 65..256, batch: 1..4, use: [torch, cublas_batched, triangular]}
- {shared: false, n: 513..1024, nrhs: 257..1024, batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 33..2048, nrhs: 2..512, batch: 2..16, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1025..4096, nrhs: 1..2, batch: 2..8, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 1..4096, batch: 1..4, use: [torch, cusolver_looped, triangular]}
- {dtype: [float32, float64], shared: true, n: 513..1024, nrhs: 1..16, batch: 513.., use: [triangular, custom:streamed, cublas_batched]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 65..2048, batch: 33.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [complex64, complex128], shared: false, n: 17..704, nrhs: 3..1024, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch, triangular]}
- {dtype: [float32, float64], shared: true, n: 33..1024, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {shared: false, n: 49..1024, nrhs: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..2048, nrhs: 1..64, batch: 2..32, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 33..4096, nrhs: 5..256, batch: 1..4, use: [custom:streamed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 49..2048, nrhs: 1..2048, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 17..131072, batch: 1..4, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, torch]}
- {dtype: [float64, complex64], shared: false, n: 1..352, nrhs: 17..256, batch: 1..128, use: [custom:spread, custom:packed, custom:streamed, triangular, cublas_batched, torch]}
- {dtype: complex128, shared: false, n: 129..1024, nrhs: 129..1024, batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 129..4096, use: [cublas_batched, triangular, custom:streamed]}
- {dtype: float32, shared: false, n: 49..8192, nrhs: 1..4096, batch: 1, use: [torch, triangular]}
- {shared: false, n: 13..96, nrhs: 1..1024, batch: 257.., use: [custom:packed, custom:spread, custom:streamed]}
- {shared: false, n: 705..1024, nrhs: 257..2048, use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float64, complex64], shared: false, n: 1025..2048, nrhs: 17..64, use: [triangular, cublas_batched, custom:streamed]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 1..4096, batch: 1..4, use: [cusolver_looped, triangular, custom:streamed]}
- {dtype: float32, shared: false, n: 49..1024, nrhs: 1..131072, batch: 1, use: [torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..2048, nrhs: 1..16, batch: 2.., use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: float32, shared: false, n: 1..8192, nrhs: 2..64, batch: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 257..2048, use: [triangular, cublas_batched, custom:streamed]}
- {shared: false, n: 49..4096, nrhs: 1..64, batch: 1..8, use: [torch, custom:streamed, triangular]}
- {dtype: float32, shared: false, n: 49..8192, nrhs: 1, batch: 1..8, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 17..4096, nrhs: 1..64, batch: 1..16, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {dtype: float32, shared: false, n: 65..4096, nrhs: 1..64, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..1024, nrhs: 33..1024, batch: 33.., use: [custom:spread, custom:packed, cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 1..128, nrhs: 1..131072, batch: 1..8, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], n: 1..1024, nrhs: 1..16, use: [custom:spread, custom:packed, custom:streamed, triangular, cublas_batched]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular, torch]}
- {dtype: [float32, float64], shared: false, n: 1..2048, nrhs: 1..1024, use: [custom:streamed, triangular, cublas_batched]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:spread, custom:packed, custom:streamed]}
