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
- {dtype: complex128, n: 97..608, batch: 1..32, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [complex64, complex128], n: 865.., batch: 1, use: [torch]}
- {n: 305.., batch: 1..16, use: [custom:blocked, cusolver_looped, torch]}
- {use: [custom:packed, custom:spread, custom:blocked, torch]}
