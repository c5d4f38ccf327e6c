# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: polar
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
- {dtype: complex128, n: 1..4, rows: 1..32, batch: 1..8192, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: complex128, n: 1..4, rows: 25..2048, batch: 2049.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 9..2048, batch: 1..1024, use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..4, rows: 9..96, batch: 1..4096, use: [custom:spread, custom:packed, composite, torch]}
- {n: 5..8, rows: 13..2048, batch: 16385.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 1..8, rows: 1..32, batch: 1..32768, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 5..8, rows: 1..96, batch: 1..4096, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 5..8, rows: 5..2048, batch: 1025.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: float32, n: 1..8, rows: 1..2048, batch: 129..2048, use: [custom:spread, custom:packed, composite, torch]}
- {n: 5..12, rows: 1..96, batch: 1..256, use: [custom:packed, custom:spread, composite, torch]}
- {n: 1..12, rows: 17..2048, batch: 16385.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], n: 9..24, rows: 129..2048, batch: 129.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 5..24, rows: 1..2048, batch: 1..512, use: [custom:packed, custom:spread, composite, torch]}
- {n: 1..32, rows: 33..208, batch: 1..128, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: complex128, n: 5..32, rows: 1..32, batch: 4097.., use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..32, rows: 33..2048, batch: 2049.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 65..2048, use: [composite, custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 33..96, rows: 17..256, batch: 1025.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 25..96, rows: 49..96, batch: 1..512, use: [custom:packed, composite, custom:spread, torch]}
- {n: 17..96, rows: 17..64, batch: 2049.., use: [custom:spread, composite, custom:packed, torch]}
- {n: 17..96, rows: 49..256, batch: 513.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: [complex64, complex128], n: 5..96, rows: 9..256, batch: 1025.., use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..96, rows: 1..32, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: complex128, n: 13..96, rows: 1..256, use: [custom:packed, composite, custom:spread, torch]}
- {n: 5..96, rows: 1..96, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 33..128, rows: 1..160, batch: 1..128, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 25..256, rows: 49..2048, batch: 1..128, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 9..256, rows: 97..2048, use: [composite, custom:packed, custom:spread, torch]}
- {n: 33..256, rows: 97..256, use: [composite, custom:packed, custom:spread, torch]}
- {n: 97..512, rows: 129..512, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 97..512, rows: 129..512, batch: 1..16, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 49..1024, batch: 1, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 129..1024, batch: 1..4, use: [composite, torch]}
