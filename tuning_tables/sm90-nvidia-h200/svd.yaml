# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: svd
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
- {dtype: [float32, float64, complex64], n: 1..4, rows: 1..128, batch: 1..4096, use: [custom:packed, custom:serial, custom:spread, composite]}
- {dtype: complex128, n: 1..8, rows: 1..96, use: [custom:packed, custom:spread, custom:serial, composite]}
- {n: 1..8, rows: 1..96, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, composite]}
- {dtype: [float64, complex64, complex128], n: 1..8, rows: 97..2048, use: [composite, custom:spread, torch]}
- {n: 1..12, rows: 25..96, batch: 4097.., use: [custom:spread, composite]}
- {n: 1..12, rows: 97..160, batch: 2049.., use: [composite, custom:spread]}
- {dtype: float32, n: 5..12, rows: 25..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {n: 13..16, rows: 13..16, use: [custom:spread, custom:serial, composite]}
- {dtype: complex128, n: 9..16, rows: 65..160, batch: 257.., use: [composite, custom:spread]}
- {dtype: [float64, complex64, complex128], n: 9..32, rows: 129..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64], n: 1..32, rows: 1..2048, batch: 9.., use: [custom:packed, custom:spread, custom:serial, composite]}
- {n: 1..32, rows: 161..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 33..64, rows: 65..256, use: [composite, custom:spread]}
- {dtype: float32, n: 25..64, rows: 97..2048, use: [composite, custom:spread, torch]}
- {n: 5..96, rows: 1..96, batch: 1..256, use: [custom:spread, custom:serial, custom:blocked, composite]}
- {dtype: float32, n: 25..96, rows: 5..12, batch: 2049.., use: [custom:spread, composite]}
- {dtype: float64, n: 49..96, rows: 1..160, batch: 9.., use: [custom:spread, composite, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 65..96, rows: 1..256, use: [custom:blocked]}
- {dtype: complex128, n: 33..96, rows: 1..256, use: [custom:blocked]}
- {n: 9..96, rows: 1..96, batch: 8193.., use: [custom:serial, custom:spread, custom:blocked, composite]}
- {n: 1..96, rows: 1..96, use: [custom:packed, custom:spread, custom:blocked, custom:serial, composite]}
- {dtype: float32, n: 97..128, rows: 1..4, use: [custom:spread, composite]}
- {dtype: float32, n: 129..160, rows: 25..128, use: [composite, custom:spread]}
- {dtype: float32, n: 65..160, rows: 33..2048, batch: 257.., use: [custom:blocked, custom:spread, composite, torch]}
- {dtype: float32, n: 1..160, rows: 1..160, batch: 1..1024, use: [custom:packed, custom:spread, custom:blocked, custom:serial, composite]}
- {dtype: float32, n: 13..160, rows: 1..2048, batch: 4097.., use: [custom:serial, composite, custom:spread]}
- {n: 161..208, rows: 161..208, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 161..256, rows: 1..12, batch: 8193.., use: [composite, custom:spread]}
- {dtype: [float64, complex64, complex128], n: 97..256, rows: 1..128, use: [custom:spread, custom:blocked, composite]}
- {n: 5..256, rows: 5..256, use: [custom:blocked, composite, custom:serial, custom:spread]}
- {dtype: float32, n: 65..256, rows: 5..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 1..256, rows: 1..256, use: [custom:packed, custom:serial, composite, custom:spread]}
- {dtype: float32, n: 257..512, rows: 209..512, use: [custom:blocked, composite]}
- {n: 129..512, rows: 209..512, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: [float32, float64], n: 129..512, rows: 209..512, batch: 1..16, use: [custom:blocked, composite]}
- {dtype: [float32, float64], n: 33..1024, rows: 33..1024, batch: 1, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 257..1024, rows: 209..1024, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: float32, n: 257..2048, rows: 1..32, use: [composite, custom:spread, torch]}
