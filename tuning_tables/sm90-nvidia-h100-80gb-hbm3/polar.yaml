# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: polar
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
- {dtype: [complex64, complex128], n: 1..4, rows: 17..96, batch: 1..2048, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: complex128, n: 1..4, rows: 1..32, batch: 1..8192, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: float32, n: 1..4, rows: 17..2048, batch: 1..2048, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..8, rows: 1..24, batch: 1..16384, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 5..8, rows: 161..2048, batch: 9.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 5..8, rows: 1..2048, batch: 1..128, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 5..8, rows: 5..2048, batch: 4097.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 1..8, rows: 97..2048, batch: 1..512, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: complex128, n: 1..24, rows: 25..2048, batch: 1025.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 17..24, rows: 17..32, batch: 2049.., use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..24, rows: 17..2048, batch: 4097.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..32, rows: 65..2048, batch: 513.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..32, rows: 33..208, batch: 1..128, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..96, batch: 1..1024, use: [custom:packed, custom:spread, composite, torch]}
- {n: 1..32, rows: 49..2048, use: [composite, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 33..64, rows: 17..64, batch: 513.., use: [custom:spread, composite, custom:packed, torch]}
- {n: 33..64, rows: 25..256, batch: 513.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: [complex64, complex128], n: 5..64, rows: 5..256, batch: 4097.., use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 13..64, rows: 9..32, batch: 2049.., use: [custom:spread, custom:packed, composite, torch]}
- {dtype: complex128, n: 5..64, rows: 33..256, use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..64, rows: 1..96, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 33..208, rows: 49..2048, batch: 1..64, use: [custom:packed, composite, custom:spread, torch]}
- {n: 33..256, rows: 49..160, batch: 1..128, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 33..256, rows: 65..2048, use: [composite, custom:packed, custom:spread, torch]}
- {n: 33..256, rows: 65..256, use: [composite, custom:packed, custom:spread, torch]}
- {n: 97..512, rows: 129..512, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 97..512, rows: 129..512, batch: 1..16, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 33..1024, batch: 1, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 129..1024, batch: 1..4, use: [composite, torch]}
