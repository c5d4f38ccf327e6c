# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: svdvals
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
- {dtype: [float32, float64, complex64], n: 1..8, rows: 1..96, batch: 1..8, use: [custom:serial, custom:packed, custom:spread, composite]}
- {dtype: [complex64, complex128], n: 5..8, rows: 17..2048, use: [composite, custom:spread, custom:serial, torch]}
- {dtype: float32, n: 1..8, rows: 1..2048, batch: 1..2, use: [custom:spread, composite, torch]}
- {n: 1..8, rows: 13..2048, batch: 8193.., use: [composite, custom:serial, custom:spread, torch]}
- {n: 1..12, rows: 1..12, batch: 8193.., use: [custom:packed, custom:serial, custom:spread, composite]}
- {n: 9..16, rows: 49..2048, batch: 16385.., use: [composite, custom:spread, torch]}
- {n: 9..16, rows: 17..2048, batch: 16385.., use: [custom:serial, custom:spread, composite]}
- {dtype: [float32, float64, complex64], n: 9..16, rows: 9..48, batch: 8193.., use: [custom:serial, custom:spread, composite]}
- {dtype: [float32, float64], n: 9..32, rows: 49..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {n: 1..32, rows: 49..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 33..48, rows: 97..256, use: [composite, custom:spread]}
- {n: 17..48, rows: 9..16, batch: 8193.., use: [custom:serial, custom:spread, composite]}
- {dtype: [complex64, complex128], n: 1..48, rows: 9..256, use: [custom:spread, custom:blocked, custom:serial, composite]}
- {dtype: [float64, complex64, complex128], n: 25..64, rows: 25..64, batch: 8193.., use: [custom:spread, custom:blocked, custom:serial]}
- {dtype: [float32, float64], n: 49..64, rows: 9..32, batch: 8193.., use: [composite, custom:spread]}
- {dtype: float32, n: 33..64, rows: 97..2048, batch: 2049.., use: [composite, custom:spread, torch]}
- {dtype: float32, n: 33..64, rows: 97..2048, use: [composite, torch]}
- {dtype: [float32, float64], n: 17..64, rows: 9..160, batch: 8193.., use: [custom:serial, custom:spread, custom:blocked, composite]}
- {n: 33..96, rows: 65..96, use: [custom:spread, custom:blocked, composite]}
- {n: 49..96, rows: 1..32, use: [composite, custom:spread]}
- {n: 1..96, rows: 1..96, batch: 1..8192, use: [custom:packed, custom:spread, custom:blocked, custom:serial, composite]}
- {n: 97..128, rows: 97..128, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float32, float64], n: 49..160, rows: 49..128, batch: 4097.., use: [custom:blocked, custom:spread, composite]}
- {n: 129..160, rows: 129..160, use: [custom:spread, custom:blocked, composite]}
- {n: 161..208, rows: 161..208, use: [custom:spread, custom:blocked, composite]}
- {dtype: float32, n: 209..256, rows: 209..2048, use: [custom:spread, custom:blocked, composite, torch]}
- {n: 209..256, rows: 209..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 17..256, rows: 1..256, use: [custom:blocked, composite, custom:spread, custom:serial]}
- {dtype: float32, n: 65..256, rows: 65..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: [float32, float64], n: 257..512, rows: 257..512, batch: 1..16, use: [custom:blocked, composite, torch]}
- {dtype: float32, n: 257..512, rows: 257..512, use: [custom:blocked, composite]}
- {n: 257..512, rows: 257..512, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: float32, n: 257..1024, rows: 257..1024, batch: 1..4, use: [composite, custom:blocked, torch]}
- {dtype: [float32, float64], n: 257..1024, rows: 257..1024, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: float32, n: 257..2048, rows: 209..256, use: [custom:spread, composite, torch]}
- {dtype: float32, n: 65..2048, rows: 1..64, batch: 2049.., use: [composite, custom:spread, torch]}
- {n: 13..2048, rows: 1..32, use: [composite, custom:serial, custom:spread, torch]}
- {dtype: float32, n: 257..2048, rows: 1..256, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 97..2048, rows: 1..256, use: [composite, custom:spread]}
- {dtype: float32, n: 257..2048, rows: 1..2048, batch: 1, use: [composite, custom:blocked, torch]}
