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
- {dtype: float32, n: 1..8, rows: 1..160, batch: 1..1024, use: [custom:packed, custom:spread, custom:serial, composite]}
- {dtype: complex128, n: 1..8, rows: 1..96, use: [custom:packed, custom:spread, custom:serial, composite]}
- {n: 1..12, rows: 25..96, batch: 2049.., use: [custom:spread, composite]}
- {n: 13..16, rows: 13..16, use: [custom:spread, custom:serial, composite]}
- {n: 9..16, rows: 97..160, batch: 8193.., use: [composite, custom:spread]}
- {dtype: [float64, complex64], n: 9..24, rows: 9..96, use: [custom:spread, custom:serial, composite]}
- {dtype: complex128, n: 9..32, rows: 65..96, use: [composite, custom:spread]}
- {n: 13..32, rows: 161..2048, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 5..32, rows: 97..2048, batch: 4097.., use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 97..2048, use: [composite, custom:spread, torch]}
- {n: 9..48, rows: 9..48, batch: 1..256, use: [custom:spread, custom:blocked, custom:serial]}
- {n: 49..64, rows: 49..64, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 25..64, rows: 65..256, use: [custom:spread, composite]}
- {dtype: [float64, complex64], n: 25..64, rows: 13..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 33..64, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 65..96, rows: 17..64, use: [composite, custom:spread]}
- {dtype: complex128, n: 65..96, rows: 9..64, use: [composite, custom:spread]}
- {dtype: float32, n: 25..96, rows: 5..12, batch: 2049.., use: [custom:spread, composite]}
- {dtype: [float64, complex64], n: 65..96, rows: 17..64, use: [custom:spread, composite]}
- {n: 65..96, rows: 9..96, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 17..96, rows: 17..256, use: [custom:blocked, custom:spread, composite]}
- {n: 1..96, rows: 1..96, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, custom:blocked, composite]}
- {n: 1..96, rows: 1..96, use: [custom:packed, custom:spread, custom:serial, custom:blocked]}
- {n: 65..128, rows: 97..128, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 97..128, rows: 1..128, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {n: 129..160, rows: 129..160, use: [custom:spread, custom:blocked, composite]}
- {n: 97..160, rows: 9..16, batch: 8193.., use: [composite, custom:spread]}
- {n: 161..208, rows: 161..208, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 97..256, rows: 13..64, batch: 1..16384, use: [composite, custom:spread]}
- {dtype: [float64, complex64, complex128], n: 97..256, rows: 9..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 65..256, rows: 65..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 97..256, rows: 5..2048, batch: 4097.., use: [composite, custom:blocked, custom:spread]}
- {dtype: [float32, float64], n: 129..512, rows: 97..512, batch: 1..16, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 33..512, rows: 97..512, batch: 1..4, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float32, float64], n: 513..1024, rows: 1..1024, batch: 1, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 1..1024, batch: 1..4, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 1..256, use: [composite, custom:spread, torch]}
- {n: 97..2048, rows: 1..32, use: [composite, custom:spread, torch]}
