# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky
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
- {dtype: [float32, float64], n: 1..12, batch: 5..4096, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], n: 1..32, batch: 1..4, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], batch: 4097.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 13..48, batch: 5..4096, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 33..208, batch: 2..4, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, n: 33..208, batch: 2..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 33..432, batch: 1, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, n: 33..432, batch: 1, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 49.., batch: 5..4096, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, n: 49.., batch: 5..4096, use: [custom:spread, custom:packed, custom:blocked, cusolver_batched, torch]}
- {dtype: [float32, float64], n: 209.., batch: 2..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 433.., batch: 1, use: [torch]}
