# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lstsq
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
- {dtype: float64, n: 1..48, batch: 33..256, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 1..64, batch: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 1..64, batch: 33..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..64, batch: 257.., use: [custom:packed, custom:spread, torch]}
- {dtype: float64, n: 49..64, batch: 33..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 65..864, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 865..1728, batch: 2..16, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 865.., batch: 1, use: [custom:blocked, cusolver_looped, cupy, torch]}
- {dtype: float64, n: 865.., batch: 2..16, use: [cusolver_looped, torch]}
- {dtype: [float32, float64], n: 865.., batch: 17.., use: [custom:blocked, torch]}
- {dtype: float32, n: 1729.., batch: 2..16, use: [cusolver_looped, torch]}
