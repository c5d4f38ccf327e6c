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
  date: "2026-12-31"
rules:
- {n: 1..8, batch: 8193..16384, use: [custom:packed, custom:serial, custom:spread]}
- {dtype: float32, n: 5..24, batch: 8193.., use: [custom:serial, custom:packed, custom:spread]}
- {dtype: [float32, float64, complex64], n: 13..24, use: [custom:spread, custom:serial]}
- {n: 1..24, batch: 16385.., use: [custom:packed, custom:serial, custom:spread]}
- {dtype: complex128, n: 65..256, batch: 129.., use: [custom:blocked, custom:spread]}
- {dtype: [float64, complex64, complex128], n: 97..256, batch: 257.., use: [custom:blocked, custom:spread]}
- {n: 1..256, use: [custom:packed, custom:spread, custom:serial, custom:blocked]}
- {n: 257..512, batch: 1..4, use: [custom:blocked]}
- {dtype: [float32, float64], n: 257..512, use: [custom:blocked]}
- {dtype: float32, n: 513..1024, batch: 1..16, use: [custom:blocked]}
- {dtype: [float32, float64], n: 513..1024, batch: 1..4, use: [custom:blocked]}
- {dtype: float32, n: 1025..2048, batch: 1, use: [custom:blocked]}
