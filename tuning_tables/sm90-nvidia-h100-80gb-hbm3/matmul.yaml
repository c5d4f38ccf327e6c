# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: matmul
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
- {dtype: complex128, shared: false, n: 9..16, rows: 1..64, nrhs: 5..1024, batch: 129.., use: [custom:packed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1..24, rows: 1..208, nrhs: 1, batch: 4097.., use: [custom:packed, torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..32, rows: 257..2048, nrhs: 1..16, batch: 1..512, use: [custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 13..48, rows: 65..16384, nrhs: 1..16, batch: 257.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 25..48, rows: 13..64, nrhs: 1..1024, batch: 1025.., use: [torch, custom:packed]}
- {shared: false, n: 17..48, rows: 17..16384, nrhs: 1..16, batch: 2049.., use: [custom:packed, torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 13..48, rows: 353..16384, nrhs: 1..16, batch: 17.., use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 5..64, rows: 9..32, nrhs: 1..16, batch: 16385.., use: [custom:packed, torch]}
- {shared: false, n: 5..64, rows: 1..48, nrhs: 1, batch: 4097.., use: [custom:packed, torch]}
- {shared: false, n: 49..64, rows: 65..4096, nrhs: 1..64, batch: 257.., use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, rows: 705..16384, nrhs: 1..64, batch: 9.., use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, rows: 25..64, nrhs: 1..1024, batch: 513.., use: [torch, custom:packed]}
- {shared: false, n: 49..64, rows: 1..256, nrhs: 1..64, batch: 1..64, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 17..64, rows: 17..64, nrhs: 65..1024, batch: 33.., use: [torch, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 49..64, rows: 1..16384, nrhs: 1..64, batch: 1..2, use: [custom:streamed, torch]}
- {shared: false, n: 49..64, rows: 129..16384, nrhs: 9..64, batch: 17.., use: [torch, custom:streamed]}
- {shared: false, n: 13..64, rows: 1..16384, nrhs: 1..16, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..64, rows: 1..4096, nrhs: 1..64, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 49..64, rows: 1..16384, nrhs: 1..64, use: [torch, custom:streamed]}
- {shared: false, n: 1..64, rows: 1..16384, nrhs: 1..4, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..64, rows: 1..64, nrhs: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 65..256, rows: 13..32, nrhs: 1..16, batch: 1..512, use: [custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 65..256, rows: 49..64, nrhs: 1..64, batch: 1..32, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..352, rows: 13..48, nrhs: 1..16, batch: 1..256, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..704, rows: 13..16, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, torch]}
- {shared: false, n: 65..704, rows: 1..24, nrhs: 1, batch: 1025.., use: [torch, custom:streamed]}
- {shared: false, n: 65..704, rows: 1..12, nrhs: 1..4, use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 705..2048, rows: 1..8, nrhs: 2..4, use: [custom:streamed, torch]}
- {shared: false, n: 705..2816, rows: 1..8, nrhs: 2..4, batch: 513.., use: [custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..8192, rows: 13..24, nrhs: 1..16, use: [torch, custom:streamed]}
- {shared: false, n: 257..16384, rows: 1..64, nrhs: 1, use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..16384, rows: 13..64, nrhs: 1..16, batch: 65.., use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 2049..16384, rows: 1..4, nrhs: 1..4, batch: 3.., use: [custom:streamed, torch]}
- {shared: false, n: 65..16384, rows: 13..16, nrhs: 5..16, batch: 65.., use: [custom:streamed, torch]}
- {shared: false, n: 65..16384, rows: 49..64, nrhs: 17..64, use: [torch, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 65..16384, rows: 1..64, nrhs: 1..4, use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 65..16384, rows: 1..64, nrhs: 1..4, use: [torch, custom:streamed]}
- {shared: false, n: 705..16384, rows: 1..8, nrhs: 1..4, batch: 2.., use: [custom:streamed, torch]}
- {shared: false, n: 65..16384, rows: 13..64, nrhs: 1..16, use: [torch, custom:streamed]}
- {shared: false, n: 705..16384, rows: 1..64, nrhs: 1..4, use: [torch, custom:streamed]}
