# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_inverse
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-25"
rules:
- {n: 33..48, batch: 1025.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: float32, n: 1..64, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: [complex64, complex128], n: 209.., batch: 65.., use: [custom:packed, custom:spread, triangular, cublas_batched, custom:streamed]}
- {n: 1..32, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float32, float64, complex64], n: 49..608, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float32, float64, complex64], n: 65..432, batch: 1..32, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: float32, n: 1..1216, batch: 1..8, use: [custom:streamed, cublas_batched, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 33..304, batch: 1..512, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {n: 1..208, batch: 17..64, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {dtype: [float64, complex64, complex128], n: 305.., batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: complex128, n: 865.., batch: 1..2, use: [cusolver_looped, triangular, cupy]}
- {dtype: complex128, n: 609.., batch: 3..16, use: [cublas_batched, cusolver_looped, triangular]}
- {dtype: float64, n: 1729.., batch: 1..2, use: [cusolver_looped, triangular, cupy]}
- {dtype: [complex64, complex128], batch: 257.., use: [custom:packed, custom:spread, cublas_batched, custom:streamed, triangular]}
- {batch: 1..2, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float32, float64, complex64], n: 1..608, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {n: 1..864, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed]}
- {use: [custom:spread, custom:packed, cublas_batched, custom:streamed, triangular]}
