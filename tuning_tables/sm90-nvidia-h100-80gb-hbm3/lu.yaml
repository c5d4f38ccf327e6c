# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
rules:
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 1..2048, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 1..64, rows: 2049..16384, batch: 1..8, use: [composite]}
- {dtype: [float32, float64], n: 1..256, rows: 65..2048, use: [custom:packed, custom:spread, composite, torch]}
- {n: 33..256, rows: 97..2048, batch: 1..16, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 209..256, rows: 97..16384, batch: 1..4, use: [composite]}
- {n: 1..256, rows: 97..16384, batch: 1, use: [composite]}
- {n: 1..512, rows: 1..512, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: float32, n: 257..1024, rows: 257..1024, use: [composite, torch]}
- {n: 257..1024, rows: 209..1024, batch: 1..16, use: [composite, torch]}
- {dtype: float32, n: 65..1024, rows: 209..16384, batch: 1..4, use: [composite, torch]}
- {dtype: [float32, float64], n: 513..2048, rows: 1..256, use: [custom:spread, custom:packed, composite, torch]}
- {n: 257..2048, rows: 1..2048, batch: 1..4, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: float32, n: 1025..4096, rows: 33..4096, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 2817..8192, rows: 2817..8192, batch: 1, use: [torch, composite]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [composite]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:spread, custom:packed, composite]}
