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
  date: "2026-12-29"
rules:
- {dtype: float32, n: 209..256, rows: 1..208, batch: 1..4, use: [composite, custom:packed, custom:spread, torch]}
- {dtype: float64, n: 65..512, rows: 9..160, batch: 1..2, use: [custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 209..256, rows: 1..2048, batch: 1..4, use: [custom:spread, composite, torch]}
- {dtype: complex128, n: 49..96, rows: 9..96, batch: 1, use: [custom:spread, torch]}
- {n: 49..96, rows: 1..96, batch: 1..1024, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 1..2048, rows: 1..4, batch: 65537.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: complex128, n: 65..96, rows: 1..160, batch: 3..4, use: [custom:spread, torch]}
- {dtype: float64, n: 129..512, rows: 65..208, batch: 3..4, use: [custom:spread, torch]}
- {dtype: float32, n: 25..2048, rows: 1..16, batch: 8193.., use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..8, rows: 17..2048, batch: 16385.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float64, n: 1..160, rows: 1..12, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: complex128, n: 17..96, rows: 9..64, use: [custom:spread, composite, torch]}
- {dtype: float64, n: 17..160, rows: 1..64, use: [custom:spread, composite, torch]}
- {dtype: [complex64, complex128], n: 97..512, rows: 97..160, batch: 1..4, use: [custom:spread, composite, torch]}
- {n: 9..208, rows: 209..512, batch: 1..4, use: [composite, torch]}
- {n: 161..512, rows: 161..512, batch: 1..4, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 49..2048, rows: 1..32, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 9..64, rows: 65..2048, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 1..256, rows: 161..2048, batch: 1..4, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 257..1024, rows: 257..1024, batch: 1, use: [composite, torch]}
- {dtype: float64, n: 65..160, rows: 1..160, use: [custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..24, rows: 1..64, batch: 1..1024, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 1..2048, batch: 65537.., use: [custom:packed, composite, custom:spread, torch]}
- {n: 49..128, rows: 65..128, batch: 1..8, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 1..2048, rows: 257..2048, batch: 1, use: [composite, torch]}
- {n: 1..12, rows: 25..2048, batch: 4097.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float64, complex64], n: 49..128, rows: 9..128, use: [custom:spread, cusolver_batched, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 9..512, rows: 97..512, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 129..160, rows: 129..160, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 49..1024, rows: 1..1024, batch: 1..4, use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 49..2048, use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..96, rows: 1..96, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 1..208, rows: 1..208, use: [custom:spread, cusolver_batched, composite, torch]}
