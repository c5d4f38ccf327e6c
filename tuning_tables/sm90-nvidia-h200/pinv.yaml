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
- {dtype: float32, n: 1..4, rows: 1..2048, batch: 1..512, use: [custom:packed, custom:spread, composite, torch]}
- {n: 1..8, rows: 25..2048, batch: 16385.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 9..32, rows: 97..2048, use: [composite, custom:spread, cusolver_batched, torch]}
- {dtype: complex64, n: 1..32, rows: 1..8, batch: 1..8192, use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..32, rows: 1..64, batch: 1..4096, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..128, batch: 1..1024, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {n: 1..32, rows: 49..2048, use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 33..64, rows: 1..24, batch: 8193.., use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 33..64, rows: 97..2048, use: [composite, custom:spread, cusolver_batched, torch]}
- {n: 1..64, rows: 1..64, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: [float64, complex64], n: 33..96, rows: 1..96, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: complex64, n: 33..128, rows: 1..128, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {n: 33..128, rows: 1..128, batch: 1..8, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 65..160, rows: 1..24, batch: 1..1024, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: [float32, float64], n: 65..160, rows: 1..160, batch: 1..8, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 33..160, rows: 33..160, use: [custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 161..208, rows: 161..208, batch: 1..16, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 65..256, rows: 9..256, batch: 1..16, use: [composite, custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 65..256, rows: 9..2048, batch: 1..4, use: [composite, custom:spread, torch]}
- {n: 33..256, rows: 129..256, batch: 1..4, use: [composite, custom:spread, torch]}
- {n: 33..512, rows: 33..512, batch: 1, use: [custom:spread, composite, cusolver_batched, torch]}
- {dtype: [float32, float64, complex64], n: 129..512, rows: 209..512, batch: 1..4, use: [composite, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 33..1024, batch: 1, use: [custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 161..2048, rows: 1..4, batch: 1..1024, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 65..2048, rows: 1..32, use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
