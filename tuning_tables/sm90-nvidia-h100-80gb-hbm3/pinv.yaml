# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: pinv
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
- {n: 1..4, rows: 1..64, batch: 1..16384, use: [custom:spread, composite, torch]}
- {dtype: complex128, n: 5..8, rows: 129..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 5..8, rows: 129..2048, batch: 513.., use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 1..8, rows: 97..2048, batch: 513.., use: [composite, custom:spread, torch]}
- {n: 1..8, rows: 1..2048, batch: 1..2048, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 9..16, rows: 1..208, batch: 1..512, use: [custom:spread, composite, torch]}
- {n: 1..16, rows: 1..4, batch: 1..131072, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 5..16, rows: 1..64, batch: 1..4096, use: [custom:spread, composite, torch]}
- {n: 13..24, rows: 13..24, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 9..24, rows: 9..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {n: 1..24, rows: 17..2048, batch: 32769.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 1..24, rows: 1..2048, batch: 131073.., use: [composite, custom:spread, torch]}
- {n: 25..32, rows: 49..2048, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 5..32, rows: 1..24, batch: 32769.., use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 33..2048, batch: 1025.., use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 9..32, rows: 65..2048, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..2048, use: [custom:spread, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 33..96, rows: 65..256, batch: 257.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 33..96, rows: 1..2048, batch: 4097.., use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 17..96, rows: 33..256, batch: 129.., use: [composite, custom:spread, torch]}
- {n: 1..96, rows: 1..96, use: [custom:spread, composite, torch]}
- {n: 97..128, rows: 1..128, batch: 1..128, use: [custom:spread, composite, torch]}
- {n: 97..256, rows: 1..16, batch: 1..1024, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 33..256, rows: 1..2048, use: [composite, custom:spread, torch]}
- {n: 33..256, rows: 97..256, use: [composite, custom:spread, torch]}
- {n: 33..512, rows: 33..512, batch: 1..4, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64], n: 33..512, rows: 33..512, batch: 1..16, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 33..1024, batch: 1, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 257..1024, rows: 129..1024, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 17..32, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 1..32, batch: 1025.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 1..32, use: [custom:spread, composite, torch]}
