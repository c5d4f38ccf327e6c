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
- {dtype: float32, n: 1..4, rows: 1..2048, batch: 131073.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 9..2048, batch: 65537.., use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 1..8, rows: 1..160, batch: 1..512, use: [custom:packed, custom:spread, composite, torch]}
- {n: 1..8, rows: 17..2048, batch: 8193.., use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {dtype: [float64, complex64, complex128], n: 1..12, rows: 33..2048, batch: 1025.., use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {dtype: [float64, complex64, complex128], n: 17..32, rows: 9..64, use: [custom:spread, composite, cusolver_batched, torch]}
- {n: 1..32, rows: 1..64, batch: 1..4096, use: [custom:packed, custom:spread, composite, torch]}
- {n: 1..32, rows: 33..2048, use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {n: 33..64, rows: 97..256, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 33..64, rows: 65..2048, use: [composite, custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 9..96, rows: 1..8, batch: 32769.., use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 33..96, rows: 1..32, batch: 4097.., use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {n: 1..96, rows: 1..96, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {n: 33..128, rows: 65..128, batch: 1..8, use: [custom:spread, composite, cusolver_batched, torch]}
- {dtype: [float64, complex64], n: 33..128, rows: 1..128, use: [custom:packed, custom:spread, cusolver_batched, composite, torch]}
- {dtype: float64, n: 33..160, rows: 1..160, use: [custom:packed, custom:spread, composite, cusolver_batched, torch]}
- {dtype: float32, n: 161..208, rows: 1..160, batch: 1..4, use: [custom:packed, composite, custom:spread, torch]}
- {n: 161..208, rows: 1..208, batch: 1..4, use: [custom:packed, custom:spread, composite, cusolver_batched, cusolver_looped, torch]}
- {dtype: float32, n: 65..208, rows: 161..2048, batch: 1..4, use: [composite, custom:spread, torch]}
- {n: 65..208, rows: 161..256, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 65..208, rows: 97..208, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 97..256, rows: 1..208, batch: 1..4, use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
- {dtype: float32, n: 209..256, rows: 1..2048, batch: 1..4, use: [custom:spread, composite, torch]}
- {n: 33..512, rows: 65..512, batch: 1..4, use: [custom:spread, composite, cusolver_batched, torch]}
- {dtype: [float32, float64], n: 257..1024, rows: 257..1024, batch: 1, use: [composite, torch]}
- {dtype: float32, n: 257..1024, rows: 257..1024, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 257..2048, rows: 257..2048, batch: 1, use: [composite, torch]}
- {dtype: float32, n: 97..2048, rows: 1..32, use: [custom:packed, composite, custom:spread, cusolver_batched, torch]}
