# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_solve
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
- {shared: true, n: 1..64, nrhs: 1..16, batch: 513..8192, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: [float32, float64], adjoint: false, shared: false, n: 65..96, nrhs: 3.., batch: 257.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex128, n: 209..304, nrhs: 65.., batch: 33.., use: [triangular, torch]}
- {dtype: complex128, n: 865.., nrhs: 65.., batch: 3..8, use: [cusolver_looped, torch]}
- {dtype: float64, n: 433..1728, nrhs: 257.., batch: 17.., use: [triangular, torch]}
- {n: 5..64, nrhs: 3.., batch: 513.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {n: 65..208, nrhs: 17.., batch: 33.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: float32, shared: true, n: 865.., nrhs: 1..16, batch: 513.., use: [triangular, custom:streamed, cublas_batched]}
- {dtype: complex128, shared: true, n: 209.., nrhs: 1..16, batch: 1025.., use: [triangular, custom:streamed, cublas_batched]}
- {dtype: complex128, n: 865.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: [complex64, complex128], batch: 3..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 65..304, nrhs: 17.., batch: 257.., use: [torch]}
- {dtype: float64, n: 1729.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: complex128, n: 609.., nrhs: 65.., batch: 17.., use: [torch]}
- {dtype: complex128, n: 433..864, nrhs: 257.., batch: 3.., use: [torch]}
- {dtype: [float32, float64], shared: false, n: 1729.., nrhs: 1..4, batch: 1, use: [torch]}
- {dtype: [float32, float64], shared: false, n: 65..1216, nrhs: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex64, n: 433.., nrhs: 1..256, use: [custom:streamed, torch]}
- {dtype: [float32, float64], n: 1..864, nrhs: 17.., batch: 17.., use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: float64, n: 1217.., nrhs: 257.., batch: 1..8, use: [torch]}
- {dtype: complex64, n: 65..608, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 129.., nrhs: 1..64, batch: 1..128, use: [custom:streamed, torch]}
- {dtype: complex128, n: 129..432, nrhs: 1..32, batch: 1..8192, use: [custom:streamed, triangular, torch]}
- {dtype: [float32, float64], n: 1729.., nrhs: 1025.., batch: 2.., use: [triangular, torch]}
- {n: 865..1728, nrhs: 257.., batch: 9.., use: [triangular, torch]}
- {dtype: float64, n: 1729.., nrhs: 17.., batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1217.., nrhs: 1..16, batch: 1, use: [torch]}
- {dtype: complex128, n: 865.., nrhs: 33.., use: [torch]}
- {dtype: [float32, float64], n: 97..1728, nrhs: 257.., batch: 5.., use: [custom:packed, custom:spread, custom:streamed, triangular, torch]}
- {dtype: [float32, float64], n: 305.., nrhs: 1..256, use: [custom:streamed, torch]}
- {n: 33..608, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49.., nrhs: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 65.., nrhs: 33.., batch: 33.., use: [torch]}
- {dtype: complex128, shared: true, n: 161.., nrhs: 1..16, batch: 257.., use: [triangular, custom:streamed, cublas_batched]}
- {shared: true, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], n: 209.., nrhs: 129.., batch: 5.., use: [custom:spread, custom:packed, torch]}
- {use: [custom:spread, custom:packed, custom:streamed, torch]}
