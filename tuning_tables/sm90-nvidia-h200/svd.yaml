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
- {dtype: float32, n: 1..8, rows: 1..208, batch: 1..2048, use: [custom:packed, custom:spread, custom:serial, composite]}
- {n: 1..8, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..8, rows: 1..2048, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, composite]}
- {n: 9..12, rows: 97..208, batch: 4097.., use: [composite, custom:spread]}
- {dtype: [float32, float64, complex64], n: 13..16, rows: 13..48, use: [custom:spread, custom:serial, composite]}
- {n: 1..16, rows: 17..128, batch: 4097.., use: [custom:spread, composite]}
- {dtype: float32, n: 9..32, rows: 97..2048, batch: 16385.., use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64], n: 9..32, rows: 9..128, use: [custom:spread, custom:serial, composite]}
- {n: 9..32, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 9..48, rows: 65..256, use: [custom:spread, composite]}
- {dtype: float32, n: 33..64, rows: 97..2048, use: [composite, custom:spread, torch]}
- {n: 17..96, rows: 9..12, batch: 4097.., use: [custom:spread, composite]}
- {dtype: float32, n: 65..96, rows: 97..2048, batch: 17.., use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 65..96, rows: 17..48, use: [custom:spread, composite]}
- {dtype: [float32, float64], n: 65..96, rows: 65..160, batch: 17.., use: [custom:spread, composite, custom:blocked]}
- {dtype: complex128, n: 25..96, rows: 9..32, batch: 257.., use: [custom:spread, composite]}
- {dtype: [float64, complex64], n: 33..96, rows: 9..64, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 9..96, rows: 5..2048, batch: 8193.., use: [custom:serial, custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 9..96, rows: 9..256, batch: 129.., use: [custom:blocked, custom:spread, custom:serial, composite]}
- {n: 1..96, rows: 1..96, use: [custom:packed, custom:spread, custom:serial, custom:blocked, composite]}
- {n: 97..128, rows: 97..128, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64], n: 97..128, rows: 13..32, use: [custom:spread, composite]}
- {n: 129..160, rows: 1..12, batch: 1025.., use: [composite, custom:spread]}
- {dtype: float64, n: 97..160, rows: 65..96, batch: 17.., use: [custom:spread, composite]}
- {dtype: float32, n: 65..160, rows: 1..160, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: [complex64, complex128], n: 97..160, rows: 1..12, batch: 257.., use: [composite, custom:spread]}
- {dtype: float64, n: 65..160, rows: 65..160, batch: 9.., use: [custom:spread, custom:blocked, composite]}
- {n: 97..160, rows: 1..12, batch: 257.., use: [custom:spread, composite]}
- {dtype: [float64, complex64, complex128], n: 49..256, rows: 9..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 97..256, rows: 5..64, batch: 8193.., use: [composite, custom:spread]}
- {n: 65..256, rows: 65..256, use: [custom:blocked, custom:spread, composite]}
- {dtype: float32, n: 97..256, rows: 5..256, use: [composite, custom:spread, custom:blocked]}
- {dtype: float32, n: 65..256, rows: 5..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 129..512, rows: 129..512, batch: 1..16, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 129..512, rows: 129..512, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: float32, n: 257..512, rows: 1..512, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 513..1024, rows: 1..1024, batch: 1, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 1..1024, batch: 1..4, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 513..2048, rows: 1..256, use: [composite, custom:spread, torch]}
- {n: 97..2048, rows: 1..32, use: [composite, custom:spread, torch]}
