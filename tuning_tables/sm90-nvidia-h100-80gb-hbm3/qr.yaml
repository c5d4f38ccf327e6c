# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: qr
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
rules:
- {n: 1..4, rows: 16385..1048576, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..131072, use: [custom:tree, torch]}
- {dtype: float32, n: 1..8, rows: 1..131072, use: [custom:spread, custom:packed, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..16, rows: 1..131072, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], n: 5..16, rows: 1..1048576, batch: 1..8, use: [custom:tree, torch]}
- {n: 1..32, rows: 9..96, batch: 1..256, use: [custom:spread, custom:packed, torch]}
- {n: 1..32, rows: 1..16384, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], mode: r, n: 5..32, rows: 1..131072, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [complex64, complex128], n: 5..32, rows: 1..131072, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [float32, float64], n: 33..64, rows: 161..16384, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], n: 17..64, rows: 1..131072, batch: 1..16, use: [custom:spread, custom:packed, custom:tree, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 129..208, rows: 65..160, use: [custom:spread, custom:packed, custom:blocked, custom:tree, torch]}
- {dtype: [float32, float64], n: 161..256, rows: 1..512, batch: 2.., use: [custom:packed, custom:spread, custom:blocked, custom:tree, torch]}
- {dtype: float32, n: 65..256, rows: 2049..16384, batch: 1..32, use: [custom:tree, torch]}
- {dtype: complex128, n: 33..256, rows: 1..2048, batch: 2..128, use: [custom:packed, custom:spread, custom:tree, custom:blocked, cusolver_looped, torch]}
- {n: 33..256, rows: 1..16384, batch: 2..4, use: [custom:packed, custom:spread, custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 33..256, rows: 1..2048, batch: 2.., use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {n: 33..256, rows: 33..256, batch: 2.., use: [custom:spread, custom:packed, custom:tree, custom:blocked]}
- {dtype: [complex64, complex128], n: 129..256, rows: 1..4096, batch: 1..4, use: [custom:packed, custom:spread, custom:blocked, torch, custom:tree]}
- {n: 33..256, rows: 1..16384, batch: 1..4, use: [custom:packed, custom:spread, custom:tree, torch]}
- {dtype: float64, n: 257..512, rows: 209..2048, batch: 2..32, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 257..512, rows: 257..512, batch: 5.., use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 257..1024, rows: 257..2048, batch: 2..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: complex128, n: 257..1024, rows: 1..1024, batch: 2..16, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 257..1024, rows: 1025..16384, batch: 1, use: [custom:blocked, torch]}
- {dtype: float64, n: 513..1024, rows: 209..2048, batch: 2..32, use: [custom:blocked, cusolver_looped, torch]}
- {n: 257..1024, rows: 33..1024, batch: 1..16, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 257..1408, rows: 1..32, batch: 1, use: [custom:spread, custom:packed, torch]}
- {n: 257..1408, rows: 1..1408, batch: 2..4, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, torch]}
- {dtype: float64, n: 1025..2048, rows: 209..2048, batch: 2..32, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 257..2048, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1025..2048, rows: 1..2048, batch: 2..4, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {n: 257..2048, rows: 1..2048, batch: 1, use: [custom:packed, custom:spread, custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 2049..2816, rows: 2049..2816, batch: 2..4, use: [cusolver_looped, torch]}
- {dtype: float32, n: 2049..8192, rows: 2049..8192, batch: 1, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
