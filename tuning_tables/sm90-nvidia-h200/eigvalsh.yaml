# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: eigvalsh
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-29"
  note: "Fitted to the measurements of eigh."
rules:
- {n: 1..96, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..128, use: [custom:spread, torch]}
- {dtype: [float32, float64], n: 1..160, use: [custom:spread, torch]}
- {dtype: float32, n: 1..208, use: [custom:spread, cusolver_batched]}
