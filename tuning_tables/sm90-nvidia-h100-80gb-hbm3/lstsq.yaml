# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lstsq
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
- {shared: false, n: 1..4, rows: 16385..1048576, nrhs: 1, batch: 1..32, use: [custom:tree, torch]}
- {shared: false, n: 1..4, rows: 1..131072, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float64, shared: false, n: 5..16, rows: 2049..131072, nrhs: 1, use: [custom:tree, torch]}
- {dtype: [float32, float64], shared: false, n: 5..16, rows: 16385..1048576, nrhs: 1, batch: 1..8, use: [custom:tree, torch]}
- {dtype: float32, shared: false, n: 1..16, rows: 16385..131072, nrhs: 1..16, use: [custom:tree, torch]}
- {dtype: [complex64, complex128], shared: false, n: 5..32, rows: 2049..131072, nrhs: 1, batch: 1..32, use: [custom:tree, torch]}
- {shared: false, n: 5..32, rows: 1..16384, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 17..64, rows: 16385..131072, nrhs: 1..16, batch: 1..16, use: [custom:tree, torch]}
- {dtype: [float32, float64], shared: false, n: 17..64, rows: 16385..131072, nrhs: 1, batch: 1..16, use: [custom:tree, torch]}
- {dtype: [float32, float64], shared: false, n: 33..64, rows: 1..16384, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 1..64, rows: 1..16384, nrhs: 1..16, use: [custom:spread, custom:packed, custom:tree, custom:blocked, torch]}
- {shared: false, n: 65..128, rows: 1..208, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 97..128, rows: 1..256, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 1..128, rows: 1..128, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 129..208, rows: 65..128, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..208, rows: 65..2048, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {shared: false, n: 209..256, rows: 97..128, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..256, rows: 2049..16384, nrhs: 1, batch: 1..32, use: [custom:tree, torch]}
- {dtype: complex128, shared: false, n: 161..256, rows: 97..512, nrhs: 1..16, use: [custom:tree, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 65..256, rows: 1..2048, nrhs: 1..16, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: complex128, shared: false, n: 33..256, rows: 1..2048, nrhs: 1, batch: 1..128, use: [custom:spread, custom:packed, custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: float32, shared: false, n: 65..256, rows: 1..16384, nrhs: 1..16, batch: 1..32, use: [custom:tree, custom:blocked, torch]}
- {shared: false, n: 33..256, rows: 2049..16384, nrhs: 1, batch: 1..4, use: [custom:tree, cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 209..256, rows: 97..16384, nrhs: 1..16, batch: 1..32, use: [custom:blocked, custom:tree, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 209..256, rows: 97..2048, nrhs: 1..16, use: [custom:blocked, custom:tree, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 257..352, rows: 513..704, nrhs: 1..16, batch: 17.., use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..352, rows: 129..512, nrhs: 1..16, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: complex128, shared: false, n: 1..352, rows: 129..256, nrhs: 1..16, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 353..512, rows: 161..1024, nrhs: 1..16, use: [custom:tree, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 513..704, rows: 257..512, nrhs: 1..16, use: [custom:blocked, torch]}
- {shared: false, n: 209..1024, rows: 353..2048, nrhs: 1..16, batch: 1..16, use: [custom:tree, custom:blocked, cusolver_looped, torch]}
- {shared: false, n: 1025..1408, rows: 257..2816, nrhs: 1..16, batch: 1..4, use: [custom:blocked, cusolver_looped, torch]}
- {shared: false, n: 1025..2048, rows: 705..1024, nrhs: 1..16, batch: 1..16, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], shared: false, n: 513..2048, rows: 209..256, nrhs: 1..16, use: [custom:tree, custom:blocked, torch]}
- {shared: false, n: 1409..2048, rows: 257..4096, nrhs: 1..16, batch: 1, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float32, shared: false, n: 1409..2048, rows: 209..4096, nrhs: 1..16, batch: 1..16, use: [custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], shared: false, n: 129..2048, rows: 1..256, nrhs: 1, use: [custom:packed, custom:spread, custom:tree, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..8192, rows: 209..16384, nrhs: 1..16, batch: 1, use: [custom:tree, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], shared: false, n: 2049..16384, rows: 33..256, nrhs: 1, batch: 1..32, use: [custom:tree, torch]}
- {dtype: [float32, float64], shared: false, n: 2049..16384, rows: 1..32, nrhs: 1, use: [custom:spread, custom:packed, custom:tree, torch]}
