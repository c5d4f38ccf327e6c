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
- {n: 865..1216, batch: 1, use: [custom:blocked, torch]}
- {n: 1729.., batch: 2..4, use: [cusolver_looped, custom:blocked, torch]}
- {n: 433..1216, batch: 1, use: [custom:blocked, cusolver_looped, cupy, torch]}
- {dtype: complex128, n: 97.., batch: 1, use: [custom:blocked, cusolver_looped, cupy, torch]}
- {dtype: complex128, n: 433..608, batch: 5..32, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: complex128, n: 433.., batch: 1..16, use: [cusolver_looped, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1729.., batch: 1..16, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float64, complex64, complex128], n: 865.., batch: 2..16, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 433.., batch: 1, use: [custom:blocked, cusolver_looped, cupy, torch]}
- {use: [custom:packed, custom:spread, custom:blocked, torch]}
