# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: svdvals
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
- {n: 1..8, rows: 9..96, use: [custom:serial, custom:spread, composite]}
- {dtype: float32, n: 1..8, rows: 1..2048, batch: 1..512, use: [custom:packed, custom:serial, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..16, rows: 97..208, batch: 4097.., use: [composite, custom:spread]}
- {dtype: [float32, float64, complex64], n: 9..16, rows: 17..208, batch: 4097.., use: [custom:serial, custom:spread, composite]}
- {n: 1..32, rows: 257..2048, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 9..32, rows: 33..96, batch: 8193.., use: [custom:spread, composite]}
- {dtype: [float64, complex64, complex128], n: 9..48, rows: 17..48, batch: 1..16384, use: [custom:spread, custom:blocked, custom:serial]}
- {dtype: complex128, n: 9..64, rows: 9..32, batch: 8193.., use: [custom:serial, custom:spread, composite]}
- {n: 1..64, rows: 1..16, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, composite]}
- {dtype: [float32, float64], n: 1..64, rows: 1..96, batch: 4097.., use: [custom:packed, custom:serial, custom:spread, custom:blocked, composite]}
- {n: 1..64, rows: 1..64, use: [custom:packed, custom:spread, custom:blocked, custom:serial, composite]}
- {dtype: complex128, n: 33..64, rows: 1..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 17..96, rows: 17..128, batch: 1..1024, use: [custom:spread, custom:serial, custom:blocked, composite]}
- {n: 65..96, rows: 9..32, batch: 9..2048, use: [custom:spread, composite]}
- {n: 65..96, rows: 1..16, use: [custom:spread, composite]}
- {dtype: float32, n: 1..96, rows: 1..128, use: [custom:packed, custom:serial, custom:spread, custom:blocked, composite]}
- {dtype: complex128, n: 65..96, rows: 1..64, use: [custom:spread, composite]}
- {dtype: [complex64, complex128], n: 9..96, rows: 1..96, use: [custom:spread, custom:blocked, composite, custom:serial]}
- {dtype: complex64, n: 17..96, rows: 1..256, use: [custom:blocked, composite, custom:spread, custom:serial]}
- {n: 97..128, rows: 97..128, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float32, float64], n: 9..128, rows: 65..96, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 97..128, rows: 1..16, batch: 1..4096, use: [custom:spread, composite]}
- {n: 129..160, rows: 129..160, use: [custom:spread, custom:blocked, composite]}
- {dtype: complex128, n: 97..208, rows: 9..32, batch: 8193.., use: [composite, custom:spread]}
- {n: 161..208, rows: 161..208, use: [custom:spread, custom:blocked, composite]}
- {n: 209..256, rows: 209..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 1..256, rows: 13..256, batch: 1..8192, use: [custom:blocked, composite, custom:serial, custom:spread]}
- {dtype: [complex64, complex128], n: 65..256, rows: 17..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 65..256, rows: 65..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 1..256, rows: 17..256, batch: 2049.., use: [custom:serial, custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 1..256, rows: 17..2048, use: [composite, custom:serial, custom:spread, torch]}
- {dtype: float32, n: 257..512, rows: 209..512, use: [custom:spread, custom:blocked, composite, torch]}
- {n: 257..512, rows: 257..512, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: [float32, float64], n: 257..512, rows: 257..512, batch: 1..16, use: [custom:blocked, composite]}
- {dtype: [float32, float64], n: 513..1024, rows: 513..1024, batch: 1..4, use: [custom:blocked, composite, torch]}
- {n: 97..2048, rows: 1..8, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 257..2048, batch: 1, use: [composite, custom:blocked, torch]}
- {n: 97..2048, rows: 1..32, batch: 5..4096, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 1..256, use: [composite, custom:spread, torch]}
- {n: 97..2048, rows: 1..32, use: [composite, custom:spread, torch]}
