# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: pinv
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-29"
  note: "Fitted to the measurements of svd."
rules:
- {dtype: float32, n: 17..64, rows: 97..2048, batch: 9.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 161..208, rows: 161..208, batch: 1..16, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 49..2048, rows: 1..32, batch: 4097.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 97..2048, batch: 513.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 1..2048, rows: 1..4, batch: 2..1024, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 161..256, rows: 9..208, batch: 1..16, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 1..208, rows: 161..256, batch: 1..16, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 1..160, batch: 2..1024, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 13..96, rows: 129..256, batch: 1..16, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 1..256, rows: 161..2048, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 97..512, rows: 97..512, batch: 1, use: [composite, torch]}
- {dtype: [float64, complex64, complex128], n: 1..8, rows: 25..2048, batch: 16385.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 1..160, rows: 1..160, batch: 1..512, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: complex128, n: 9..256, rows: 97..256, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 97..2048, rows: 1..32, use: [custom:packed, composite, custom:spread, torch]}
- {n: 33..128, rows: 9..128, batch: 1..8, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64], n: 65..160, rows: 9..160, batch: 1..8, use: [custom:spread, composite, cusolver_batched, torch]}
- {dtype: [float32, float64], n: 129..1024, rows: 209..1024, batch: 1, use: [composite, torch]}
- {dtype: [float32, float64, complex64], n: 33..96, rows: 9..96, use: [custom:spread, composite, cusolver_batched, torch]}
- {n: 1..32, rows: 49..2048, batch: 2049.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 13..512, rows: 97..512, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 1..256, rows: 1..256, batch: 1..16, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 17..160, rows: 1..160, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: float32, n: 1..64, rows: 97..2048, use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {n: 1..64, rows: 1..64, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: complex64, n: 1..128, rows: 1..128, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 1..2048, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 1..64, rows: 1..2048, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
