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
- {dtype: [complex64, complex128], n: 1..4, rows: 9..64, batch: 3..4096, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: complex128, n: 1..4, rows: 1..64, batch: 3..4096, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: float32, n: 1..4, rows: 9..128, batch: 1..4096, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 5..12, rows: 129..2048, batch: 129.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..12, rows: 17..2048, batch: 16385.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 5..12, rows: 1..2048, batch: 1..256, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..12, rows: 65..2048, batch: 1..1024, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..24, rows: 1..48, batch: 1..4096, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 13..32, rows: 1..2048, batch: 1..256, use: [custom:packed, custom:spread, composite, torch]}
- {n: 1..32, rows: 65..2048, batch: 129.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..32, rows: 49..160, batch: 1..1024, use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..32, rows: 33..2048, batch: 1025.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..32, rows: 49..2048, use: [composite, custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 1..48, rows: 5..64, batch: 4097.., use: [custom:spread, custom:packed, composite, torch]}
- {dtype: complex128, n: 33..64, rows: 49..64, use: [custom:packed, composite, custom:spread, torch]}
- {n: 33..64, rows: 5..64, batch: 2049.., use: [custom:spread, composite, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], n: 1..64, rows: 17..64, batch: 1025.., use: [custom:spread, custom:packed, composite, torch]}
- {dtype: float32, n: 33..64, rows: 97..2048, batch: 129.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: float32, n: 25..64, rows: 1..2048, batch: 1..512, use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..64, rows: 1..64, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 33..96, rows: 65..96, batch: 513.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 33..96, rows: 65..96, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: complex64, n: 97..128, rows: 97..128, use: [composite, custom:spread, torch]}
- {n: 33..128, rows: 49..128, batch: 1..8, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float64, n: 97..160, rows: 97..160, batch: 1..8, use: [composite, custom:packed, custom:spread, torch]}
- {dtype: float32, n: 65..160, rows: 97..160, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 161..208, rows: 129..208, batch: 1..8, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 65..256, rows: 49..2048, batch: 1..4, use: [custom:packed, composite, custom:spread, torch]}
- {n: 33..256, rows: 49..256, batch: 1..4, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: complex128, n: 33..512, rows: 1..512, batch: 1, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 257..512, rows: 129..512, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: complex64, n: 33..512, rows: 49..512, batch: 1..4, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 49..1024, batch: 1, use: [custom:packed, composite, custom:spread, torch]}
