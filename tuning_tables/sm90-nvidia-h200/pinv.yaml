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
  date: "2026-12-31"
rules:
- {dtype: [float32, float64, complex64], n: 1..4, rows: 1..48, batch: 1..131072, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 1..2048, batch: 1..2048, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 1..8, rows: 1..2048, batch: 1..4096, use: [custom:spread, composite, torch]}
- {dtype: complex128, n: 5..16, rows: 97..2048, batch: 9.., use: [composite, custom:spread, torch]}
- {dtype: [complex64, complex128], n: 1..16, rows: 1..12, use: [custom:spread, composite, torch]}
- {n: 1..16, rows: 1..2048, batch: 1..1024, use: [custom:spread, composite, torch]}
- {n: 13..24, rows: 13..24, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..24, rows: 1..128, batch: 1..4096, use: [custom:spread, composite, torch]}
- {dtype: float64, n: 9..24, rows: 9..128, use: [custom:spread, composite, torch]}
- {dtype: complex128, n: 5..32, rows: 33..2048, batch: 65.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 17..32, rows: 1..2048, batch: 1..512, use: [custom:spread, composite, torch]}
- {n: 1..32, rows: 33..2048, batch: 16385.., use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 65..2048, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 1..64, rows: 9..32, batch: 32769.., use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 33..64, rows: 17..256, batch: 257.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..64, rows: 1..8, batch: 16385.., use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 33..64, rows: 65..256, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 33..64, rows: 1..256, batch: 8193.., use: [composite, custom:spread, torch]}
- {n: 1..64, rows: 1..160, batch: 1..65536, use: [custom:spread, composite, torch]}
- {n: 65..128, rows: 65..128, batch: 1..256, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 65..128, rows: 1..96, batch: 1..512, use: [custom:spread, composite, torch]}
- {dtype: float64, n: 25..128, rows: 9..24, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 65..160, rows: 1..16, batch: 1..4096, use: [custom:spread, composite, torch]}
- {n: 65..160, rows: 1..16, batch: 1..128, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 65..160, rows: 65..2048, batch: 257.., use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 65..160, rows: 5..256, use: [composite, custom:spread, torch]}
- {n: 33..160, rows: 33..160, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 33..256, rows: 17..2048, use: [composite, custom:spread, torch]}
- {n: 1..256, rows: 17..256, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..512, rows: 25..512, batch: 1..16, use: [composite, custom:spread, torch]}
- {n: 129..512, rows: 129..512, batch: 1..4, use: [composite, torch]}
- {dtype: float32, n: 257..1024, rows: 25..1024, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 33..1024, batch: 1, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 161..1408, rows: 1..16, batch: 1..512, use: [custom:spread, composite, torch]}
- {dtype: complex128, n: 161..2048, rows: 1..32, batch: 257.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 161..2048, rows: 1..24, batch: 1..1024, use: [custom:spread, composite, torch]}
- {n: 65..2048, rows: 1..8, batch: 1..2048, use: [custom:spread, composite, torch]}
- {n: 1..2048, rows: 1..32, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 1..256, use: [composite, custom:spread, torch]}
