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
- {dtype: float64, n: 513..1024, batch: 2..4, use: [cusolver_looped, torch]}
- {dtype: float32, n: 9..256, batch: 1..64, use: [custom:spread, cusolver_looped, torch]}
- {dtype: [float64, complex64, complex128], n: 257..512, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: float32, n: 513..2048, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 9..512, batch: 1..16, use: [cusolver_looped, cusolver_batched]}
- {dtype: [float32, float64], n: 257..1024, batch: 1..4, use: [torch, cusolver_looped]}
- {n: 9..256, batch: 1..16, use: [custom:spread, torch, cusolver_batched]}
- {dtype: [float32, float64], n: 9..512, batch: 1..16, use: [torch, cusolver_looped]}
- {n: 1..96, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..128, use: [custom:spread, cusolver_batched, torch]}
- {dtype: [float32, float64], n: 1..160, use: [custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 1..256, use: [custom:spread, cusolver_batched]}
