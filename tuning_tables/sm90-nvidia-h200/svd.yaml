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
  date: "2027-01-01"
rules:
- {dtype: float32, n: 1..4, rows: 17..2048, batch: 1..512, use: [custom:spread, composite, torch]}
- {n: 1..8, rows: 25..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 1..8, rows: 17..2048, batch: 513.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 5..8, rows: 5..8, batch: 8193.., use: [custom:serial, custom:spread, composite]}
- {n: 1..8, rows: 13..2048, batch: 16385.., use: [composite, custom:spread, custom:serial]}
- {dtype: [float32, float64, complex64], n: 1..8, rows: 17..96, batch: 1..512, use: [custom:spread, composite]}
- {dtype: float32, n: 5..12, rows: 9..12, batch: 8193.., use: [custom:serial, custom:spread, composite]}
- {n: 1..32, rows: 49..2048, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 33..64, rows: 1..12, use: [composite, custom:spread]}
- {n: 49..64, rows: 9..32, use: [composite, custom:spread]}
- {dtype: complex128, n: 1..64, rows: 33..256, batch: 257.., use: [custom:blocked, custom:spread, composite]}
- {dtype: float32, n: 33..64, rows: 129..2048, use: [composite, custom:spread, torch]}
- {n: 13..64, rows: 1..8, batch: 8193.., use: [composite, custom:spread, custom:serial]}
- {n: 1..64, rows: 1..64, use: [custom:packed, custom:spread, custom:serial, custom:blocked]}
- {n: 65..96, rows: 65..96, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: float64, n: 65..96, rows: 65..160, batch: 9.., use: [custom:spread, composite, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 33..96, rows: 97..256, use: [composite, custom:spread]}
- {dtype: float32, n: 97..128, rows: 65..2048, batch: 257.., use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: [complex64, complex128], n: 33..128, rows: 1..256, batch: 257.., use: [custom:blocked, composite, custom:spread]}
- {dtype: [float32, float64], n: 65..128, rows: 65..96, batch: 9.., use: [custom:spread, composite, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 97..128, rows: 1..96, use: [composite, custom:spread]}
- {dtype: [float32, float64, complex64], n: 33..128, rows: 33..128, use: [custom:spread, custom:blocked, composite]}
- {n: 129..160, rows: 129..160, use: [custom:spread, custom:blocked, composite]}
- {n: 161..208, rows: 161..208, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 65..256, rows: 1..8, batch: 1..256, use: [custom:spread, composite]}
- {n: 33..256, rows: 65..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 65..256, rows: 1..256, use: [composite, custom:blocked, custom:spread]}
- {dtype: float32, n: 65..256, rows: 1..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 65..256, rows: 1..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: [float32, float64], n: 129..512, rows: 1..512, batch: 1..16, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 257..512, rows: 1..512, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 129..512, rows: 1..512, batch: 1..4, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 1..1024, batch: 1, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 1..1024, batch: 1..4, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 513..2048, rows: 1..256, use: [composite, custom:spread, torch]}
- {n: 257..2048, rows: 1..32, use: [composite, custom:spread, torch]}
