# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: matrix_logh
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
  note: "Fitted to the measurements of matrix_powerh."
rules:
- {dtype: float32, n: 1..12, batch: 65537.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 9..128, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64], n: 129..256, batch: 513.., use: [custom:spread, composite, torch]}
- {dtype: complex128, n: 65..256, use: [composite, custom:spread, torch]}
- {n: 97..256, use: [composite, custom:spread, torch]}
- {n: 1..256, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64], n: 257..512, batch: 1..16, use: [composite, torch]}
- {dtype: float32, n: 257..512, use: [composite]}
- {n: 257..512, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 513..1024, batch: 1..16, use: [composite, torch]}
- {dtype: [float32, float64], n: 513..1024, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 1025..2048, batch: 1, use: [composite, torch]}
