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
  date: "2027-01-01"
rules:
- {dtype: float64, n: 1..4, rows: 161..2048, batch: 129.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 1..4, rows: 1..4, batch: 1..8192, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: float32, n: 1..4, rows: 33..160, batch: 1..4096, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 49..2048, batch: 1..1024, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float64, complex64], n: 1..8, rows: 1..8, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 5..8, rows: 97..2048, batch: 65..1024, use: [custom:spread, composite, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], n: 1..24, rows: 209..2048, use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..24, rows: 161..2048, batch: 65.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 1..24, rows: 1..2048, batch: 1..512, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 5..32, rows: 65..2048, batch: 257.., use: [composite, custom:packed, custom:spread, torch]}
- {n: 1..32, rows: 1..160, batch: 1..256, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 97..2048, use: [composite, custom:packed, custom:spread, torch]}
- {dtype: float64, n: 1..64, rows: 65..256, batch: 257.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 33..64, rows: 25..256, batch: 513.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: float32, n: 1..64, rows: 65..2048, batch: 1025.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: float32, n: 5..64, rows: 5..8, batch: 16385.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: float32, n: 1..64, rows: 1..16, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [complex64, complex128], n: 1..64, rows: 5..96, batch: 4097.., use: [custom:spread, custom:packed, composite, torch]}
- {n: 5..64, rows: 1..32, batch: 1..2048, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: complex128, n: 33..64, rows: 1..256, batch: 1..2048, use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..64, rows: 13..96, batch: 513.., use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..64, rows: 1..96, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 25..96, rows: 1..2048, batch: 1..64, use: [custom:packed, composite, custom:spread, torch]}
- {n: 9..256, rows: 65..256, batch: 257.., use: [composite, custom:packed, custom:spread, torch]}
- {n: 33..256, rows: 65..128, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 25..256, rows: 65..2048, use: [composite, custom:packed, custom:spread, torch]}
- {n: 33..256, rows: 65..256, use: [composite, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], n: 97..512, rows: 129..512, batch: 1..16, use: [composite, custom:spread, torch]}
- {n: 97..512, rows: 129..512, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 33..1024, batch: 1, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 129..1024, batch: 1..4, use: [composite, torch]}
