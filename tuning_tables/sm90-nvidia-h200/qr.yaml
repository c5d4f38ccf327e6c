# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: qr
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
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 13..131072, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..4, rows: 1..2048, use: [custom:spread, custom:packed, custom:tree, torch]}
- {n: 1..4, rows: 16385..1048576, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [float64, complex64, complex128], n: 1..12, rows: 1..32, batch: 1..256, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..1048576, batch: 1..8, use: [custom:tree, torch]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..131072, use: [custom:tree, torch]}
- {n: 17..32, rows: 1..64, batch: 1..512, use: [custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], mode: r, n: 5..32, rows: 2049..131072, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [complex64, complex128], n: 5..32, rows: 2049..131072, batch: 1..32, use: [custom:tree, torch]}
- {n: 1..32, rows: 1..16384, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], n: 33..64, rows: 129..16384, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], n: 17..64, rows: 97..131072, batch: 1..16, use: [custom:spread, custom:packed, custom:tree, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 33..128, rows: 1..256, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float32, n: 33..160, rows: 1..2048, batch: 1..512, use: [custom:spread, custom:packed, custom:tree, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 33..208, rows: 1..512, batch: 1..4, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float32, n: 65..208, rows: 1..16384, batch: 1..32, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 161..256, rows: 1..4096, batch: 1, use: [custom:packed, custom:spread, custom:blocked, torch, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 33..256, rows: 1025..16384, batch: 2..4, use: [custom:tree, cusolver_looped, torch]}
- {dtype: complex128, n: 33..256, rows: 1..2048, batch: 3..128, use: [custom:spread, custom:packed, custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 209..256, rows: 513..16384, batch: 1..32, use: [custom:tree, custom:blocked, torch]}
- {n: 65..256, rows: 129..256, use: [custom:spread, custom:packed, custom:blocked, custom:tree, torch]}
- {n: 33..256, rows: 1..16384, batch: 1..2, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 33..256, rows: 1..2048, use: [custom:packed, custom:spread, custom:blocked, custom:tree, torch]}
- {dtype: complex64, n: 257..512, rows: 257..2048, batch: 2..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 257..512, rows: 257..512, use: [custom:blocked, torch]}
- {dtype: complex128, n: 257..1024, rows: 1..1024, batch: 2..16, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 257..1024, rows: 257..2048, batch: 3..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 257..1024, rows: 1025..16384, batch: 1, use: [custom:blocked, torch]}
- {n: 257..1024, rows: 257..1024, batch: 1..16, use: [custom:blocked, torch]}
- {n: 257..1408, rows: 257..1408, batch: 1, use: [custom:blocked, torch, cusolver_looped]}
- {n: 257..1408, rows: 353..1408, batch: 1..4, use: [custom:blocked, cusolver_looped, torch]}
- {n: 257..2048, rows: 257..2048, batch: 1, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 257..2048, rows: 257..2048, batch: 1..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 257..2048, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 2049..2816, rows: 2049..2816, batch: 2..4, use: [cusolver_looped, torch]}
- {dtype: float32, n: 1025..8192, rows: 33..8192, batch: 1, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
