# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: householder_product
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
- {dtype: float32, n: 1..4, rows: 16385..1048576, batch: 1..32, use: [torch, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..131072, use: [torch]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..1048576, batch: 1..8, use: [torch, cusolver_looped]}
- {dtype: float64, n: 1..8, rows: 1..128, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1..16, rows: 1..32, batch: 1..32768, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..1048576, batch: 1..8, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..131072, use: [torch]}
- {n: 1..32, rows: 1..131072, batch: 1, use: [custom:spread, custom:packed, torch, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 1..16384, batch: 9.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 5..32, rows: 2049..131072, batch: 1..32, use: [torch, cusolver_looped]}
- {n: 1..32, rows: 1..16384, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 33..48, rows: 1..16384, batch: 1..1024, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 17..64, rows: 16385..131072, batch: 1..16, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 33..64, rows: 1..16384, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 65..128, rows: 1..208, batch: 1..2, use: [custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], n: 33..160, rows: 1..208, batch: 1, use: [custom:spread, custom:packed, torch, cusolver_looped]}
- {n: 33..256, rows: 2049..16384, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 209..256, rows: 1025..16384, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 65..256, rows: 1..2048, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 33..256, rows: 1..16384, batch: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch, cusolver_looped]}
- {dtype: complex128, n: 257..512, rows: 353..2048, batch: 1, use: [torch, custom:blocked]}
- {n: 33..512, rows: 33..512, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 705..1024, rows: 705..1024, batch: 1, use: [cusolver_looped, torch]}
- {dtype: float32, n: 257..1024, rows: 1025..16384, batch: 1, use: [torch, custom:blocked]}
- {dtype: float32, n: 257..1024, rows: 209..16384, batch: 1..4, use: [custom:blocked, torch]}
- {n: 257..1024, rows: 513..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: float64, n: 1025..2048, rows: 1025..2048, batch: 1, use: [cusolver_looped, torch]}
- {n: 257..2048, rows: 513..2048, batch: 1..4, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 2817..4096, rows: 2817..4096, batch: 3..4, use: [cusolver_looped, torch]}
- {dtype: float32, n: 1025..4096, rows: 209..4096, batch: 1..4, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 2049..8192, rows: 2049..8192, batch: 1, use: [torch, cusolver_looped]}
