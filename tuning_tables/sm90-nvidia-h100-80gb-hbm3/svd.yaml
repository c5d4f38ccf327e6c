# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: svd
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
- {dtype: complex128, n: 1..8, rows: 1..96, use: [custom:packed, custom:spread, custom:serial, composite]}
- {dtype: [float64, complex64, complex128], n: 9..12, rows: 161..2048, use: [composite, custom:spread, torch]}
- {n: 1..12, rows: 25..96, batch: 2049.., use: [custom:spread, composite]}
- {dtype: [float64, complex64, complex128], n: 9..12, rows: 1..16, use: [custom:spread, custom:serial, composite]}
- {n: 1..12, rows: 25..2048, batch: 4097.., use: [composite, custom:spread, torch]}
- {n: 1..12, rows: 1..2048, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, composite]}
- {dtype: float32, n: 5..16, rows: 13..16, use: [custom:spread, custom:serial, composite]}
- {dtype: complex128, n: 9..16, rows: 33..96, use: [custom:spread, composite]}
- {dtype: complex128, n: 13..16, rows: 33..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 209..2048, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 13..64, rows: 97..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 33..64, rows: 65..256, use: [composite, custom:spread]}
- {dtype: float32, n: 17..64, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 65..96, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 17..96, rows: 5..12, batch: 2049.., use: [custom:spread, composite]}
- {dtype: [float64, complex64, complex128], n: 65..96, rows: 1..256, batch: 257.., use: [custom:blocked, composite]}
- {dtype: complex128, n: 33..96, rows: 1..256, batch: 129.., use: [custom:blocked]}
- {dtype: float32, n: 13..96, rows: 1..2048, batch: 8193.., use: [custom:serial, custom:spread, custom:blocked, composite]}
- {n: 1..96, rows: 1..96, use: [custom:packed, custom:spread, custom:blocked, custom:serial, composite]}
- {dtype: float32, n: 1..128, rows: 1..128, batch: 1..256, use: [custom:packed, custom:spread, custom:blocked, composite, custom:serial]}
- {dtype: float32, n: 97..160, rows: 1..12, batch: 2049.., use: [composite, custom:spread]}
- {n: 129..160, rows: 129..160, use: [custom:spread, custom:blocked, composite]}
- {n: 161..208, rows: 161..208, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 97..256, rows: 1..128, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 97..256, rows: 1..64, use: [custom:spread, composite]}
- {n: 97..256, rows: 1..32, batch: 8193.., use: [composite, custom:spread]}
- {dtype: float32, n: 5..256, rows: 5..2048, use: [custom:blocked, composite, custom:serial, custom:spread, torch]}
- {n: 1..256, rows: 1..256, use: [custom:packed, custom:blocked, composite, custom:serial, custom:spread]}
- {n: 129..512, rows: 209..512, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: [float32, float64], n: 129..512, rows: 209..512, batch: 1..16, use: [custom:blocked, composite]}
- {dtype: [float32, float64], n: 33..1024, rows: 33..1024, batch: 1, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 257..1024, rows: 209..1024, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: float32, n: 257..2048, rows: 1..32, use: [composite, custom:spread, torch]}
