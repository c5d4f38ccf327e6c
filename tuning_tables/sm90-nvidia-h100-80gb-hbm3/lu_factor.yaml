# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_factor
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
- {dtype: [float64, complex64, complex128], n: 1..64, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 65..96, batch: 1..4, use: [custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], n: 65..128, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], n: 65..864, batch: 2..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 65..864, batch: 5.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float64, complex64], n: 65..864, batch: 129.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched]}
- {dtype: complex128, n: 97..160, batch: 1, use: [torch]}
- {dtype: complex128, n: 97..160, batch: 2, use: [cusolver_looped, custom:blocked, cupy]}
- {dtype: complex128, n: 97..160, batch: 3..4, use: [custom:blocked, cusolver_looped, cupy]}
- {dtype: float64, n: 129..160, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: complex64, n: 129..160, batch: 1, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 161..864, batch: 1, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 161..864, batch: 1..4, use: [torch, custom:blocked]}
- {dtype: [float64, complex64], n: 865..1216, batch: 1, use: [custom:blocked, torch]}
- {dtype: complex128, n: 865.., batch: 1, use: [torch]}
- {dtype: [float64, complex64, complex128], n: 865.., batch: 2.., use: [custom:blocked]}
- {dtype: float64, n: 1217.., batch: 1, use: [torch]}
- {dtype: complex64, n: 1217.., batch: 1, use: [custom:blocked, torch]}
