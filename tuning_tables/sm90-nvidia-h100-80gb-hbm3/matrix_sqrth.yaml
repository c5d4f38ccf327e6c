# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: matrix_sqrth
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
- {n: 1..16, batch: 1..1024, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 13..16, batch: 2049.., use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float32, float64], n: 1..16, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 17..32, batch: 1..1024, use: [custom:packed, custom:spread, composite, torch]}
- {n: 25..64, batch: 257.., use: [custom:spread, composite, custom:packed, torch]}
- {dtype: complex128, n: 17..64, batch: 1..512, use: [custom:packed, custom:spread, composite, torch]}
- {n: 9..64, batch: 257.., use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float64, complex64], n: 49..96, batch: 129.., use: [custom:spread, composite, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], n: 97..128, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 65..256, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 65..256, batch: 129.., use: [custom:spread, composite, custom:packed, torch]}
- {dtype: complex128, n: 5..256, batch: 2049.., use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..256, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 257..512, batch: 1..16, use: [composite, torch]}
- {dtype: float32, n: 257..512, use: [composite]}
- {n: 257..512, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 513..1024, batch: 1..16, use: [composite, torch]}
- {dtype: [float32, float64], n: 513..1024, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 1025..2048, batch: 1, use: [composite, torch]}
