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
  date: "2026-12-25"
rules:
- {shared: false, n: 1217.., nrhs: 1, batch: 2..4, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: complex64, n: 433.., nrhs: 129..256, batch: 9.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..48, nrhs: 1, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex128, shared: true, n: 97.., nrhs: 1..16, batch: 2049.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: float32, shared: true, n: 17..64, nrhs: 1..16, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: float64, n: 865.., nrhs: 257.., batch: 1, use: [torch]}
- {dtype: [complex64, complex128], n: 609.., nrhs: 257.., batch: 3.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: float32, n: 865.., nrhs: 257.., batch: 5.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: complex128, n: 25..432, nrhs: 17.., batch: 257.., use: [custom:packed, custom:spread, cublas_batched, triangular, custom:streamed]}
- {dtype: complex64, n: 865.., nrhs: 17..64, batch: 1, use: [triangular, torch]}
- {dtype: complex128, n: 865.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: complex64, nrhs: 17.., batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 865.., nrhs: 1..4, batch: 1, use: [torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 97..864, nrhs: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {n: 65..864, nrhs: 1..64, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 305..1216, nrhs: 2..256, use: [custom:streamed, cublas_batched, triangular, torch]}
- {dtype: [complex64, complex128], n: 865.., nrhs: 17.., batch: 1..16, use: [cusolver_looped, custom:streamed, cublas_batched]}
- {dtype: [float64, complex64, complex128], n: 1729.., nrhs: 17..1024, batch: 1..16, use: [torch, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 865.., nrhs: 257.., batch: 1..2, use: [cusolver_looped, custom:streamed, cupy]}
- {shared: false, n: 33..128, nrhs: 5.., batch: 129.., use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], n: 97..432, nrhs: 257.., batch: 5..32, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], shared: true, n: 13..304, batch: 1025.., use: [custom:packed, custom:spread, custom:streamed, triangular, cublas_batched]}
- {shared: false, n: 33..64, nrhs: 3.., batch: 129.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [float32, float64, complex64], n: 1..32, nrhs: 129.., batch: 1..16, use: [custom:packed, custom:streamed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 1729.., nrhs: 1..1024, batch: 2..8, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: complex128, n: 433.., nrhs: 33.., batch: 9.., use: [cublas_batched, custom:streamed, triangular]}
- {dtype: complex128, n: 129..208, batch: 1..128, use: [custom:streamed, cublas_batched, torch]}
- {shared: true, n: 5..608, nrhs: 1..16, batch: 3..512, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: true, n: 305.., nrhs: 1..16, batch: 257.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65.., nrhs: 1..16, batch: 1, use: [triangular, torch]}
- {dtype: [float64, complex64, complex128], n: 305.., nrhs: 257.., batch: 17.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: [float64, complex64, complex128], n: 865.., nrhs: 257.., batch: 1..16, use: [cublas_batched, triangular, cusolver_looped]}
- {n: 13.., batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: false, n: 49.., nrhs: 1..4, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: complex128, n: 129.., nrhs: 33.., batch: 33.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64, complex64], n: 65.., nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {use: [custom:spread, custom:packed, custom:streamed, triangular, cublas_batched, torch]}
