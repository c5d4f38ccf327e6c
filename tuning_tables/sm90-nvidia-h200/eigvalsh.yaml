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
  date: "2026-12-31"
rules:
- {dtype: float32, n: 9..256, batch: 4097.., use: [custom:serial, custom:spread, custom:blocked]}
- {dtype: [complex64, complex128], n: 9..256, batch: 1..16384, use: [custom:spread, custom:blocked, custom:serial]}
- {n: 1..256, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, custom:blocked]}
- {n: 1..256, use: [custom:packed, custom:spread, custom:serial, custom:blocked]}
- {n: 257..512, batch: 1..4, use: [custom:blocked]}
- {dtype: [float32, float64], n: 257..512, use: [custom:blocked]}
- {dtype: float32, n: 513..1024, batch: 1..16, use: [custom:blocked]}
- {dtype: [float32, float64], n: 513..1024, batch: 1..4, use: [custom:blocked]}
- {dtype: float32, n: 1025..2048, batch: 1..4, use: [custom:blocked]}
