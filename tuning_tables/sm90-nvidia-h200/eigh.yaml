# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: eigh
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-29"
rules:
- {n: 1..96, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 129..208, batch: 1..8, use: [cusolver_batched, cusolver_looped, torch]}
- {dtype: [float64, complex64, complex128], n: 161..256, batch: 1..8, use: [custom:spread, cusolver_looped, torch, cusolver_batched]}
- {n: 97..256, use: [custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 257..352, batch: 1..4, use: [cusolver_batched, cusolver_looped]}
- {n: 257..512, batch: 1..4, use: [cusolver_looped, torch, cusolver_batched]}
- {dtype: float32, n: 513..1024, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 513..1024, batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: float32, n: 1025..2048, batch: 1, use: [torch, cusolver_looped]}
