# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: svdvals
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
- {dtype: float32, n: 5..8, rows: 1..160, batch: 1..4096, use: [custom:serial, custom:spread, composite]}
- {n: 1..16, rows: 65..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {n: 1..16, rows: 1..2048, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, composite]}
- {dtype: complex128, n: 17..32, rows: 33..96, batch: 8193.., use: [custom:spread, composite]}
- {dtype: complex64, n: 9..32, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 17..32, rows: 33..2048, batch: 16385.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 97..2048, batch: 4097.., use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 13..48, rows: 17..48, batch: 1..16384, use: [custom:spread, custom:blocked, composite]}
- {dtype: complex128, n: 9..64, rows: 65..256, use: [composite, custom:spread]}
- {dtype: [complex64, complex128], n: 9..64, rows: 33..96, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 33..64, rows: 129..2048, batch: 1..2048, use: [composite, torch]}
- {dtype: [float32, float64, complex64], n: 17..96, rows: 5..16, batch: 2049.., use: [custom:serial, custom:spread, composite]}
- {dtype: [float64, complex64, complex128], n: 33..96, rows: 97..256, use: [composite, custom:spread]}
- {dtype: complex64, n: 9..96, rows: 9..256, use: [custom:spread, custom:blocked, custom:serial, composite]}
- {dtype: [float32, float64, complex64], n: 97..128, rows: 9..16, batch: 1025.., use: [composite, custom:spread]}
- {dtype: complex128, n: 97..128, rows: 9..32, batch: 8193.., use: [composite, custom:spread]}
- {dtype: [complex64, complex128], n: 97..128, rows: 9..32, use: [composite, custom:spread]}
- {n: 65..128, rows: 1..12, batch: 513.., use: [composite, custom:spread]}
- {dtype: [float64, complex64, complex128], n: 65..128, rows: 33..64, batch: 1..8192, use: [custom:spread, composite]}
- {n: 17..128, rows: 1..32, batch: 8193.., use: [custom:serial, custom:spread, composite]}
- {dtype: [float32, float64], n: 1..128, rows: 1..128, batch: 4097.., use: [custom:packed, custom:serial, custom:spread, custom:blocked, composite]}
- {n: 1..128, rows: 1..128, batch: 1..8192, use: [custom:packed, custom:spread, custom:serial, custom:blocked, composite]}
- {n: 129..160, rows: 129..160, use: [custom:spread, custom:blocked, composite]}
- {n: 161..208, rows: 161..208, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 209..256, rows: 209..2048, use: [custom:spread, custom:blocked, composite, torch]}
- {n: 209..256, rows: 209..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 129..256, rows: 9..64, batch: 1..4096, use: [composite, custom:spread]}
- {dtype: [float64, complex64, complex128], n: 65..256, rows: 17..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 33..256, rows: 1..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 129..256, rows: 1..256, batch: 1..8192, use: [composite, custom:spread]}
- {dtype: float32, n: 257..512, rows: 209..512, use: [custom:spread, custom:blocked, composite, torch]}
- {dtype: [float32, float64], n: 257..512, rows: 1..512, batch: 1..16, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 257..512, rows: 257..512, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: float32, n: 257..1024, rows: 257..1024, batch: 1..16, use: [composite, custom:blocked, torch]}
- {dtype: [float32, float64], n: 257..1024, rows: 257..1024, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: float32, n: 513..2048, rows: 209..256, use: [composite, torch]}
- {dtype: float32, n: 257..2048, rows: 1..2048, batch: 1, use: [composite, custom:blocked, custom:spread, torch]}
- {n: 129..2048, rows: 1..32, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 1..256, use: [composite, custom:spread, torch]}
