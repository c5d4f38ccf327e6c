# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: qr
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
- {dtype: float32, n: 13.., batch: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 13..32, batch: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 1..8, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float64, mode: [reduced, complete], n: 305.., batch: 2..16, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: complex128, n: 129.., batch: 2..16, use: [custom:blocked, cusolver_looped, torch]}
- {use: [custom:packed, custom:spread, custom:blocked, torch]}
