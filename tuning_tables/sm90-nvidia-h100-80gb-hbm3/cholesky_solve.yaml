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
  date: "2026-12-25"
rules:
- {dtype: [complex64, complex128], shared: false, n: 865.., batch: 2, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: [float32, float64], shared: false, n: 1729.., nrhs: 1, batch: 2..8, use: [cusolver_looped, custom:streamed, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..48, nrhs: 2.., batch: 1..512, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], n: 305..432, nrhs: 1..256, use: [custom:streamed, triangular, cublas_batched, torch]}
- {shared: true, n: 865.., nrhs: 1..16, batch: 513.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: true, n: 1..96, batch: 2049.., use: [custom:packed, custom:spread, custom:streamed, triangular, cublas_batched]}
- {dtype: complex128, shared: true, nrhs: 1..16, batch: 2049.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: complex64, n: 209..608, nrhs: 65.., batch: 65.., use: [custom:packed, custom:spread, triangular, cublas_batched, custom:streamed]}
- {shared: false, n: 5..48, batch: 129.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: complex128, n: 129..608, nrhs: 17.., batch: 257.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: complex64, nrhs: 65.., batch: 1, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {n: 65..864, nrhs: 1..64, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], n: 1..608, batch: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {n: 65.., nrhs: 17..32, batch: 17..1024, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {dtype: [complex64, complex128], n: 609.., nrhs: 257.., batch: 3.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: true, n: 65..608, nrhs: 1..32, batch: 1..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: true, n: 305.., nrhs: 1..16, batch: 257.., use: [triangular, custom:streamed, cublas_batched]}
- {shared: false, n: 1217.., nrhs: 1..4, batch: 1, use: [triangular, torch]}
- {dtype: [complex64, complex128], n: 865.., nrhs: 17.., batch: 2..16, use: [cusolver_looped, custom:streamed, cublas_batched]}
- {dtype: complex128, n: 433.., nrhs: 33.., batch: 9.., use: [cublas_batched, custom:streamed, triangular]}
- {dtype: [float32, float64], n: 65..1728, nrhs: 2..256, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 97..864, batch: 5..16, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: [float64, complex64, complex128], n: 305.., nrhs: 129.., batch: 17.., use: [cublas_batched, triangular, custom:streamed]}
- {n: 33..864, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: true, nrhs: 1..16, batch: 1..512, use: [custom:streamed, custom:spread, custom:packed]}
- {shared: false, n: 49..864, nrhs: 1..2, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: complex128, n: 1..160, nrhs: 9.., batch: 1..128, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {dtype: [float64, complex64, complex128], n: 33.., batch: 1, use: [torch]}
- {dtype: [float64, complex64, complex128], n: 1729.., nrhs: 17..1024, batch: 1..16, use: [cusolver_looped, triangular, cublas_batched]}
- {dtype: float64, n: 1217.., batch: 1..4, use: [cusolver_looped, cupy, custom:streamed]}
- {dtype: [float32, float64, complex64], n: 33..608, nrhs: 9.., batch: 1..512, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {n: 5..96, nrhs: 5.., batch: 2.., use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {n: 609.., nrhs: 257.., batch: 5.., use: [cublas_batched, triangular, custom:streamed]}
- {shared: false, n: 65.., nrhs: 1..8, use: [custom:streamed, torch]}
- {dtype: complex128, n: 1..608, nrhs: 17.., batch: 33.., use: [custom:spread, custom:packed, cublas_batched, custom:streamed, triangular]}
- {use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular, torch]}
