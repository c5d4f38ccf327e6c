# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: det
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-25"
  note: "Fitted to the measurements of slogdet."
rules:
- {dtype: complex64, n: 1..8, use: [custom:spread, custom:packed, cublas_batched, torch]}
- {dtype: [float32, float64], n: 1..16, batch: 17.., use: [custom:packed, custom:spread, torch]}
- {dtype: float32, n: 1..96, batch: 1..16, use: [custom:packed, custom:spread, torch]}
- {dtype: float64, n: 1..864, batch: 1..16, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [float32, float64], n: 17..48, batch: 17.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 49..160, batch: 17..128, use: [custom:spread, custom:packed, cublas_batched, custom:blocked]}
- {dtype: float64, n: 49.., batch: 17..128, use: [custom:packed, custom:spread, custom:blocked, cublas_batched]}
- {dtype: [float32, float64], n: 49.., batch: 129.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched]}
- {dtype: float32, n: 97..432, batch: 2, use: [custom:spread, custom:packed, cusolver_looped, custom:blocked, cupy, torch]}
- {dtype: float32, n: 97..864, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 97..864, batch: 3..16, use: [custom:spread, custom:packed, custom:blocked, cublas_batched, torch]}
- {dtype: float32, n: 161.., batch: 17..128, use: [custom:spread, custom:packed, custom:blocked, cublas_batched]}
- {dtype: float32, n: 433..864, batch: 2, use: [custom:blocked, cusolver_looped, cupy]}
- {dtype: float32, n: 865..1728, batch: 1..16, use: [torch, custom:blocked]}
- {dtype: float64, n: 865.., batch: 1..16, use: [torch, cusolver_looped]}
- {dtype: float32, n: 1729.., batch: 1..2, use: [torch, cusolver_looped]}
- {dtype: float32, n: 1729.., batch: 3..16, use: [custom:blocked]}
