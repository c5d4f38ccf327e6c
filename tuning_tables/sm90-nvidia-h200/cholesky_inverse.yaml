# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_inverse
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
- {dtype: float64, n: 305.., batch: 65.., use: [cublas_batched, custom:streamed, triangular]}
- {dtype: [float64, complex64], n: 25..32, batch: 9.., use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: complex128, n: 609.., batch: 3..16, use: [cublas_batched, cusolver_looped, triangular]}
- {dtype: float32, n: 65..1216, batch: 1..8, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], n: 609.., batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [complex64, complex128], n: 209..304, batch: 65.., use: [custom:packed, custom:spread, cublas_batched, custom:streamed, triangular]}
- {dtype: complex128, n: 33..208, batch: 17..64, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, cusolver_looped]}
- {dtype: complex64, n: 305.., batch: 33.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: complex128, n: 865.., batch: 1..16, use: [cusolver_looped, triangular, cupy]}
- {dtype: complex128, n: 305.., batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64], n: 13..32, batch: 2.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [float64, complex64], n: 49..864, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: float64, n: 1729.., batch: 1..2, use: [cusolver_looped, cupy, triangular]}
- {n: 13..96, batch: 1025.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [float32, float64, complex64], n: 13..64, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: complex128, n: 1..96, batch: 257.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [float64, complex64, complex128], n: 433.., batch: 5.., use: [cublas_batched, custom:streamed, triangular]}
- {n: 9.., batch: 1..2, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float32, float64, complex64], n: 1..608, batch: 33.., use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {n: 9..864, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed]}
- {use: [custom:spread, custom:packed, cublas_batched, custom:streamed, triangular]}
