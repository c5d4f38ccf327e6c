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
  date: "2027-01-01"
rules:
- {dtype: complex128, n: 1..4, rows: 209..2048, use: [composite, custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 1..4, rows: 1..4, batch: 1..8192, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 97..160, batch: 1..4096, use: [custom:spread, custom:packed, composite, torch]}
- {n: 1..4, rows: 33..2048, batch: 3..1024, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: float32, n: 1..8, rows: 97..2048, batch: 129..2048, use: [custom:spread, custom:packed, composite, torch]}
- {dtype: [float32, float64], n: 1..12, rows: 1..2048, batch: 1..512, use: [custom:packed, custom:spread, composite, torch]}
- {dtype: complex128, n: 1..32, rows: 65..2048, batch: 257.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..32, rows: 129..2048, batch: 257.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 5..32, rows: 161..2048, batch: 65.., use: [composite, custom:packed, custom:spread, torch]}
- {n: 1..32, rows: 97..2048, batch: 513.., use: [composite, custom:spread, custom:packed, torch]}
- {n: 1..32, rows: 1..2048, batch: 1..1024, use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..32, rows: 65..2048, batch: 8193.., use: [composite, custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 33..48, rows: 25..256, batch: 513.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 1..48, rows: 5..256, batch: 4097.., use: [custom:spread, composite, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 1..96, rows: 33..64, batch: 513.., use: [custom:spread, composite, custom:packed, torch]}
- {dtype: float32, n: 5..128, rows: 5..8, batch: 32769.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], n: 5..128, rows: 1..16, use: [custom:packed, custom:spread, composite, torch]}
- {n: 33..128, rows: 33..96, batch: 1..512, use: [custom:packed, composite, custom:spread, torch]}
- {n: 1..128, rows: 1..8, use: [custom:packed, custom:spread, composite, torch]}
- {n: 9..128, rows: 33..256, batch: 257.., use: [composite, custom:packed, custom:spread, torch]}
- {n: 1..128, rows: 1..256, batch: 1025.., use: [custom:spread, custom:packed, composite, torch]}
- {dtype: complex128, n: 33..256, rows: 65..256, use: [custom:packed, composite, custom:spread, torch]}
- {n: 33..256, rows: 129..256, batch: 65.., use: [composite, custom:packed, custom:spread, torch]}
- {dtype: float32, n: 33..256, rows: 257..2048, use: [composite, custom:packed, custom:spread, torch]}
- {n: 33..256, rows: 49..256, batch: 1..256, use: [custom:packed, composite, custom:spread, torch]}
- {n: 97..512, rows: 129..512, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 97..512, rows: 129..512, batch: 1..16, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 49..1024, batch: 1, use: [custom:packed, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 129..1024, batch: 1..4, use: [composite, torch]}
