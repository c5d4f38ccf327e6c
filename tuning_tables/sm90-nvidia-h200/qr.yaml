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
- {dtype: float32, mode: [reduced, complete], n: 1..4, batch: 1025.., use: [custom:spread, custom:packed, torch]}
- {dtype: float32, mode: [reduced, complete], n: 17..32, batch: 513..1024, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 1..8, batch: 1..512, use: [custom:packed, custom:spread, torch]}
- {dtype: float32, n: 1..16, batch: 513..1024, use: [custom:packed, custom:spread, cublas_batched, torch]}
- {dtype: float64, n: 1..32, batch: 513.., use: [custom:packed, custom:spread, torch]}
- {dtype: float64, batch: 1..512, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 5..12, batch: 1025.., use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 9.., batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 13..32, batch: 1025.., use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], n: 33.., batch: 513.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, mode: r, n: 1..4, batch: 1025.., use: [custom:packed, custom:spread, torch]}
- {dtype: float32, mode: r, n: 17..32, batch: 513..1024, use: [custom:packed, custom:spread, cublas_batched, torch]}
