# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lstsq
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
- {dtype: [float64, complex64, complex128], shared: false, n: 1..4, rows: 2049..131072, nrhs: 1, use: [custom:tree, torch]}
- {shared: false, n: 1..4, rows: 16385..1048576, nrhs: 1, batch: 1..32, use: [custom:tree, torch]}
- {dtype: float32, shared: false, n: 1..16, rows: 16385..131072, nrhs: 1..16, use: [custom:tree, torch]}
- {dtype: [float32, float64], shared: false, n: 5..16, rows: 16385..1048576, nrhs: 1, batch: 1..8, use: [custom:tree, torch]}
- {dtype: float64, shared: false, n: 5..16, rows: 2049..131072, nrhs: 1, use: [custom:tree, torch]}
- {shared: false, n: 1..32, rows: 1..16384, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [complex64, complex128], shared: false, n: 5..32, rows: 1..131072, nrhs: 1, batch: 1..32, use: [custom:tree, torch]}
- {dtype: float64, shared: false, n: 17..64, rows: 2049..131072, nrhs: 1, batch: 1..16, use: [custom:tree, torch]}
- {dtype: float32, shared: false, n: 17..64, rows: 16385..131072, nrhs: 1..16, batch: 1..16, use: [custom:tree, torch]}
- {dtype: float64, shared: false, n: 33..64, rows: 2049..16384, nrhs: 1, use: [custom:tree, torch]}
- {dtype: float32, shared: false, n: 1..64, rows: 1409..16384, nrhs: 1..16, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 65..128, rows: 1..208, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 97..128, rows: 1..256, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 1..128, rows: 1..128, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 129..208, rows: 65..128, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 209..256, rows: 2049..16384, nrhs: 1..16, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [float64, complex64], shared: false, n: 209..256, rows: 209..2048, nrhs: 1..16, use: [custom:blocked, custom:tree, torch]}
- {dtype: complex128, shared: false, n: 33..256, rows: 1..2048, nrhs: 1, batch: 1..128, use: [custom:packed, custom:spread, custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: float32, shared: false, n: 65..256, rows: 2049..16384, nrhs: 1..16, batch: 1..32, use: [custom:tree, torch]}
- {shared: false, n: 33..256, rows: 1..16384, nrhs: 1, batch: 1..4, use: [custom:packed, custom:spread, custom:tree, custom:blocked, cusolver_looped, torch]}
- {shared: false, n: 129..256, rows: 33..352, nrhs: 1..16, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..256, rows: 1..16384, nrhs: 1, batch: 1..32, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..256, rows: 33..2048, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 25..256, rows: 1..1408, nrhs: 1..16, batch: 33.., use: [custom:packed, custom:spread, custom:blocked, custom:tree, torch]}
- {dtype: float32, shared: false, n: 1..256, rows: 1..2048, nrhs: 1..16, use: [custom:spread, custom:packed, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 257..352, rows: 1..704, nrhs: 1..16, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 33..512, rows: 161..256, nrhs: 1..16, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 353..512, rows: 161..1024, nrhs: 1..16, use: [custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 161..704, rows: 209..512, nrhs: 1..16, use: [custom:tree, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 209..1024, rows: 353..2048, nrhs: 1..16, batch: 1..16, use: [custom:blocked, custom:tree, cusolver_looped, torch]}
- {dtype: [complex64, complex128], shared: false, n: 129..1024, rows: 129..512, nrhs: 1..16, batch: 1..16, use: [custom:tree, custom:blocked, cusolver_looped, torch]}
- {shared: false, n: 1025..1408, rows: 257..2816, nrhs: 1..16, batch: 1..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float32, shared: false, n: 1409..2048, rows: 705..4096, nrhs: 1..16, batch: 1..16, use: [custom:blocked, cusolver_looped, torch]}
- {shared: false, n: 1409..2048, rows: 705..4096, nrhs: 1..16, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, shared: false, n: 257..2048, rows: 209..2048, nrhs: 1..16, batch: 1..16, use: [custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], shared: false, n: 129..2048, rows: 1..256, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..8192, rows: 209..16384, nrhs: 1..16, batch: 1, use: [custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], shared: false, n: 2049..16384, rows: 1..32, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, torch]}
- {dtype: [float32, float64], shared: false, n: 2049..16384, rows: 1..256, nrhs: 1, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [float32, float64], shared: false, n: 1..16384, rows: 209..256, nrhs: 1..16, batch: 1..32, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
