# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: svd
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
- {dtype: float32, n: 1..4, rows: 1..208, batch: 1..2048, use: [custom:packed, custom:spread, custom:serial, composite]}
- {dtype: complex128, n: 1..8, rows: 1..96, use: [custom:packed, custom:spread, custom:serial, composite]}
- {dtype: [complex64, complex128], n: 1..8, rows: 97..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 9..12, rows: 9..24, use: [custom:spread, custom:serial, composite]}
- {n: 1..12, rows: 129..2048, batch: 8193.., use: [composite, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..12, rows: 13..128, batch: 4097.., use: [custom:serial, custom:spread, composite]}
- {dtype: float32, n: 13..16, rows: 17..160, batch: 16385.., use: [custom:spread, composite]}
- {dtype: complex128, n: 13..24, rows: 9..24, use: [custom:spread, composite]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..128, batch: 1..8192, use: [custom:packed, custom:spread, custom:serial, composite]}
- {n: 1..32, rows: 129..2048, use: [composite, custom:spread, torch]}
- {dtype: complex128, n: 9..32, rows: 97..2048, use: [composite, custom:spread]}
- {dtype: complex128, n: 9..64, rows: 9..256, batch: 257.., use: [custom:blocked, custom:serial, custom:spread, composite]}
- {dtype: float32, n: 33..64, rows: 129..2048, use: [composite, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 9..64, rows: 65..256, use: [custom:spread, composite]}
- {n: 9..64, rows: 13..64, use: [custom:spread, custom:serial, custom:blocked, composite]}
- {n: 33..96, rows: 65..96, batch: 1..256, use: [custom:spread, custom:blocked, composite]}
- {dtype: float64, n: 65..96, rows: 65..160, batch: 17.., use: [custom:spread, composite, custom:blocked]}
- {dtype: [float64, complex64], n: 65..128, rows: 13..64, use: [custom:spread, composite]}
- {n: 65..128, rows: 129..256, use: [composite, custom:spread]}
- {n: 129..160, rows: 9..32, batch: 1..4096, use: [composite, custom:spread]}
- {dtype: [float64, complex64, complex128], n: 129..160, rows: 17..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float64, n: 97..160, rows: 13..96, batch: 9.., use: [custom:spread, composite]}
- {dtype: float32, n: 97..160, rows: 65..2048, batch: 257.., use: [custom:blocked, custom:spread, composite, torch]}
- {dtype: [float32, float64, complex64], n: 33..160, rows: 9..32, batch: 1..4096, use: [custom:spread, composite]}
- {n: 129..160, rows: 1..256, batch: 1025.., use: [composite, custom:blocked, custom:spread]}
- {dtype: [complex64, complex128], n: 97..160, rows: 1..32, use: [composite, custom:spread]}
- {dtype: [complex64, complex128], n: 13..160, rows: 9..256, batch: 129.., use: [custom:blocked, custom:serial, custom:spread, composite]}
- {n: 1..160, rows: 1..16, use: [custom:packed, custom:serial, custom:spread, composite]}
- {dtype: [float32, float64, complex64], n: 13..160, rows: 1..160, use: [custom:serial, custom:spread, custom:blocked, composite]}
- {dtype: [float64, complex64, complex128], n: 65..256, rows: 9..256, use: [custom:blocked, composite, custom:spread]}
- {dtype: float32, n: 65..256, rows: 65..2048, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 161..256, rows: 13..2048, use: [composite, custom:spread, custom:blocked]}
- {dtype: [float32, float64], n: 129..512, rows: 129..512, batch: 1..16, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 257..512, rows: 1..512, use: [custom:blocked, composite, custom:spread, torch]}
- {n: 129..512, rows: 129..512, batch: 1..4, use: [custom:blocked, composite]}
- {dtype: [float32, float64], n: 513..1024, rows: 1..1024, batch: 1, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 257..1024, rows: 1..1024, batch: 1..4, use: [custom:blocked, composite, custom:spread, torch]}
- {dtype: float32, n: 161..1408, rows: 5..64, batch: 8193.., use: [composite, custom:spread, torch]}
- {n: 161..2048, rows: 1..32, use: [composite, custom:spread, torch]}
- {dtype: float32, n: 513..2048, rows: 1..256, use: [composite, custom:spread, torch]}
