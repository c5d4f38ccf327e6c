# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lstsq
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
- {dtype: float64, n: 1..4, batch: 33.., use: [custom:spread, custom:packed, torch]}
- {dtype: complex64, n: 1..4, batch: 33.., use: [custom:packed, custom:spread, cublas_batched, torch]}
- {dtype: complex128, n: 1..48, batch: 33.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 1..128, batch: 17.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 1..432, batch: 1..16, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1..432, batch: 17..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 5..48, batch: 33.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 49.., batch: 33.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 129..160, batch: 17..128, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
- {dtype: float32, n: 129..160, batch: 129.., use: [custom:spread, custom:packed, cublas_batched, custom:blocked, torch]}
- {dtype: float32, n: 161.., batch: 17.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 433..608, batch: 17..32, use: [custom:blocked, torch]}
- {dtype: complex128, n: 433..608, batch: 17..32, use: [cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 433..864, batch: 2..16, use: [custom:blocked, torch]}
- {dtype: complex128, n: 433..1216, batch: 2..16, use: [cusolver_looped, torch]}
- {n: 433.., batch: 1, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 609.., batch: 17..32, use: [custom:blocked, torch]}
- {dtype: float32, n: 865..1728, batch: 2..16, use: [custom:blocked, torch]}
- {dtype: [float64, complex64], n: 865.., batch: 2..16, use: [cusolver_looped, torch]}
- {dtype: complex128, n: 1217.., batch: 2..16, use: [torch]}
- {dtype: float32, n: 1729.., batch: 2..16, use: [cusolver_looped, torch]}
