# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: inv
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
- {n: 1..48, batch: 65..512, use: [custom:spread, custom:packed, torch]}
- {n: 1..48, batch: 513..1024, use: [custom:packed, custom:spread, torch]}
- {dtype: complex64, n: 1..96, batch: 1, use: [custom:spread, custom:packed, torch]}
- {n: 1..96, batch: 1025.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 1..208, batch: 1, use: [custom:spread, custom:packed, torch]}
- {n: 1..864, batch: 2..64, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..1216, batch: 1, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 49..96, batch: 257..1024, use: [custom:packed, custom:spread, custom:blocked]}
- {n: 49..1216, batch: 65..256, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: complex64, n: 97..160, batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 97..208, batch: 257..512, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: complex128, n: 97..208, batch: 513.., use: [cublas_batched, custom:blocked, triangular]}
- {dtype: [float32, float64, complex64], n: 97..1728, batch: 257.., use: [custom:spread, custom:packed, custom:blocked, cublas_batched, triangular]}
- {dtype: complex64, n: 161..1216, batch: 1, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 209..608, batch: 1, use: [custom:blocked, torch]}
- {dtype: complex128, n: 209.., batch: 257.., use: [custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, n: 609..1216, batch: 1, use: [torch]}
- {dtype: [float32, float64, complex64], n: 865..1216, batch: 2..64, use: [custom:blocked, triangular]}
- {dtype: complex128, n: 865..1216, batch: 2..64, use: [triangular, custom:blocked]}
- {dtype: float64, n: 1217..1728, batch: 1..256, use: [torch, custom:blocked]}
- {dtype: float32, n: 1217.., batch: 1..256, use: [custom:blocked, torch]}
- {dtype: complex64, n: 1217.., batch: 1..256, use: [custom:blocked, torch]}
- {dtype: complex128, n: 1217.., batch: 1..256, use: [torch, triangular]}
- {dtype: float64, n: 1729.., batch: 1..256, use: [torch, triangular]}
- {dtype: float32, n: 1729.., batch: 257.., use: [custom:blocked, triangular]}
- {dtype: float64, n: 1729.., batch: 257.., use: [triangular, custom:blocked]}
- {dtype: complex64, n: 1729.., batch: 257.., use: [custom:blocked, triangular]}
