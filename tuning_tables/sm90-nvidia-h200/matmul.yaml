# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: matmul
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
- {dtype: [float32, float64], shared: false, n: 1..8, rows: 5..64, nrhs: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 9..32, rows: 1..64, nrhs: 9..1024, batch: 129..8192, use: [custom:packed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 13..48, rows: 17..2048, nrhs: 1..8, batch: 1..64, use: [custom:streamed, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 13..48, rows: 49..16384, nrhs: 1..16, batch: 257.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 25..64, rows: 49..8192, nrhs: 1..16, batch: 2049.., use: [custom:packed, torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 25..64, rows: 513..16384, nrhs: 1..16, batch: 17.., use: [torch, custom:streamed]}
- {shared: false, n: 1..64, rows: 1..64, nrhs: 1..64, batch: 1..256, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..64, rows: 1..48, nrhs: 1, batch: 4097.., use: [custom:packed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, rows: 33..16384, nrhs: 1..64, batch: 513.., use: [torch, custom:streamed]}
- {shared: false, n: 49..64, rows: 2049..16384, nrhs: 9..64, batch: 2.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 17..64, rows: 1..64, nrhs: 17..1024, batch: 33.., use: [custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..64, rows: 1..704, nrhs: 1..64, batch: 1..64, use: [custom:packed, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 25..64, rows: 25..64, nrhs: 9..1024, batch: 17.., use: [torch, custom:packed]}
- {dtype: [complex64, complex128], shared: false, n: 13..64, rows: 257..16384, nrhs: 1..16, batch: 17.., use: [torch, custom:streamed]}
- {shared: false, n: 5..64, rows: 9..64, nrhs: 1..1024, batch: 8193.., use: [custom:packed, torch]}
- {shared: false, n: 49..64, rows: 1..16384, nrhs: 1..64, batch: 1..8, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 13..64, rows: 1..16384, nrhs: 1..16, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 49..64, rows: 1..16384, nrhs: 1..64, use: [torch, custom:streamed]}
- {shared: false, n: 1..64, rows: 1..16384, nrhs: 1..4, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..64, rows: 1..64, nrhs: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..256, rows: 13..48, nrhs: 1..16, batch: 2049.., use: [torch, custom:streamed]}
- {shared: false, n: 65..256, rows: 5..48, nrhs: 1, batch: 1025.., use: [torch, custom:streamed]}
- {shared: false, n: 65..256, rows: 13..48, nrhs: 1..16, use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 65..352, rows: 49..64, nrhs: 1..64, batch: 3..128, use: [custom:streamed, torch]}
- {dtype: float64, shared: false, n: 65..512, rows: 1..64, nrhs: 1, batch: 1..256, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 257..704, rows: 13..24, nrhs: 2..16, batch: 1..2048, use: [custom:streamed, torch]}
- {shared: false, n: 65..2048, rows: 1..48, nrhs: 1, batch: 8193.., use: [torch, custom:streamed]}
- {dtype: [complex64, complex128], shared: false, n: 513..2048, rows: 1..64, nrhs: 1, use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..2048, rows: 13..64, nrhs: 1..16, batch: 2.., use: [torch, custom:streamed]}
- {shared: false, n: 257..2048, rows: 1..64, nrhs: 1, batch: 1025.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 513..2048, rows: 1..64, nrhs: 1..4, batch: 1..512, use: [torch, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 257..2048, rows: 13..16, nrhs: 5..16, use: [custom:streamed, torch]}
- {shared: false, n: 65..2048, rows: 1..12, nrhs: 1..4, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 2049..4096, rows: 1..4, nrhs: 2..4, batch: 2.., use: [custom:streamed, torch]}
- {shared: false, n: 257..16384, rows: 1..48, nrhs: 1, use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 2049..16384, rows: 1..8, nrhs: 1..4, batch: 33.., use: [custom:streamed, torch]}
- {shared: false, n: 65..16384, rows: 13..64, nrhs: 1..16, use: [torch, custom:streamed]}
- {dtype: complex64, shared: false, n: 2049..16384, rows: 1..8, nrhs: 1..4, batch: 2.., use: [custom:streamed, torch]}
- {shared: false, n: 2049..16384, rows: 1..64, nrhs: 1..4, use: [torch, custom:streamed]}
- {shared: false, n: 65..16384, rows: 49..64, nrhs: 1..64, use: [torch, custom:streamed]}
