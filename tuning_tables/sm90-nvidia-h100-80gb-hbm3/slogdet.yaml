# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: slogdet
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
- {n: 1..32, batch: 257.., use: [custom:spread, custom:packed, cublas_batched, torch]}
- {n: 1..96, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1..1216, batch: 5..16, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: float32, n: 1..1216, batch: 5..256, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
- {dtype: [float64, complex64, complex128], n: 1..1216, batch: 17..256, use: [custom:spread, custom:packed, custom:blocked, cublas_batched, torch]}
- {n: 33..64, batch: 257..512, use: [custom:spread, custom:packed, custom:blocked]}
- {n: 33.., batch: 513.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched]}
- {n: 65.., batch: 257..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched]}
- {dtype: [float32, float64, complex64], n: 97..208, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 97..304, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 97..1216, batch: 2..4, use: [custom:spread, custom:packed, custom:blocked, cublas_batched, torch]}
- {dtype: [float32, float64, complex64], n: 209..864, batch: 1, use: [custom:blocked, torch]}
- {dtype: complex128, n: 305..1216, batch: 1..4, use: [torch, custom:blocked]}
- {dtype: [float32, float64], n: 865..1216, batch: 1, use: [custom:blocked, torch]}
- {dtype: complex64, n: 865..1216, batch: 1, use: [torch]}
- {dtype: float64, n: 1217..1728, batch: 1..2, use: [torch, custom:blocked]}
- {dtype: [complex64, complex128], n: 1217.., batch: 1..2, use: [torch, custom:blocked]}
- {dtype: float32, n: 1217.., batch: 1..256, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1217.., batch: 3..256, use: [custom:blocked]}
- {dtype: float64, n: 1729.., batch: 1..2, use: [torch, cusolver_looped]}
