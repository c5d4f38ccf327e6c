# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: matrix_logh
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
  note: "Fitted to the measurements of matrix_powerh."
rules:
- {dtype: float32, n: 9..16, batch: 65537.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 1..16, batch: 131073.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 9..96, use: [custom:spread, composite, torch]}
- {n: 129..256, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 65..256, use: [composite, custom:spread, torch]}
- {n: 1..256, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64], n: 257..512, batch: 1..16, use: [composite, torch]}
- {dtype: float32, n: 257..512, use: [composite]}
- {n: 257..512, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 513..1024, batch: 1..16, use: [composite, torch]}
- {dtype: [float32, float64], n: 513..1024, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 1025..2048, batch: 1, use: [composite, torch]}
