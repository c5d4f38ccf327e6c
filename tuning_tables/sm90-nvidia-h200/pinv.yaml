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
  date: "2027-01-01"
rules:
- {n: 1..4, rows: 1..2048, batch: 1..512, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 1..4, rows: 1..2048, batch: 1..4096, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64], n: 1..4, rows: 1..4, batch: 131073.., use: [composite, custom:spread, torch]}
- {n: 1..8, rows: 9..96, use: [custom:spread, composite, torch]}
- {dtype: float64, n: 5..8, rows: 5..2048, batch: 32769.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..12, rows: 1..160, batch: 1..4096, use: [custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 5..16, rows: 1..2048, batch: 1..512, use: [custom:spread, composite, torch]}
- {n: 25..32, rows: 97..2048, batch: 513.., use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 97..2048, batch: 2049.., use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 1..32, rows: 161..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 9..32, rows: 129..2048, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..2048, batch: 1..65536, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 13..64, rows: 1..160, use: [custom:spread, composite, torch]}
- {dtype: complex128, n: 49..160, rows: 49..256, batch: 257.., use: [composite, custom:spread, torch]}
- {n: 97..160, rows: 1..32, batch: 4097.., use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 13..160, rows: 97..256, use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 33..160, rows: 1..12, batch: 1..32768, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 97..160, rows: 65..2048, batch: 257.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 129..160, rows: 1..2048, batch: 1025..4096, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 97..160, rows: 5..256, batch: 513.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 5..160, rows: 5..12, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 33..160, rows: 65..256, batch: 257.., use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 97..160, rows: 13..256, use: [composite, custom:spread, torch]}
- {n: 1..160, rows: 1..160, use: [custom:spread, composite, torch]}
- {dtype: float64, n: 161..256, rows: 1..256, batch: 1025.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 161..256, rows: 1..16, batch: 1..2048, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 33..256, rows: 1..2048, use: [composite, custom:spread, torch]}
- {n: 33..256, rows: 9..256, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 257..512, rows: 17..512, batch: 1..16, use: [composite, custom:spread, torch]}
- {n: 129..512, rows: 129..512, batch: 1..4, use: [composite, torch]}
- {dtype: [float32, float64], n: 33..1024, rows: 209..1024, batch: 1, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 257..1024, rows: 17..1024, batch: 1..4, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 161..2048, rows: 1..32, batch: 1025.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 257..2048, rows: 1..16, batch: 1..2048, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 257..2048, rows: 1..256, use: [composite, custom:spread, torch]}
- {n: 161..2048, rows: 1..8, batch: 1..256, use: [custom:spread, composite, torch]}
- {n: 161..2048, rows: 1..32, use: [composite, custom:spread, torch]}
