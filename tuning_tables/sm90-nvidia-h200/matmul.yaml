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
- {dtype: complex128, shared: false, n: 9..24, rows: 1..24, nrhs: 5..1024, batch: 129.., use: [custom:packed, torch, custom:streamed]}
- {dtype: [complex64, complex128], shared: false, n: 1..32, rows: 1..208, nrhs: 1, batch: 2049.., use: [custom:packed, torch]}
- {shared: false, n: 13..64, rows: 705..16384, nrhs: 9..16, batch: 65.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 33..64, rows: 33..64, nrhs: 5..1024, batch: 257.., use: [torch, custom:packed]}
- {shared: false, n: 5..64, rows: 1..16, nrhs: 1, batch: 8193.., use: [custom:packed, torch]}
- {dtype: float64, shared: false, n: 33..64, rows: 33..64, nrhs: 2..1024, batch: 1025.., use: [torch, custom:packed]}
- {dtype: [float64, complex64], shared: false, n: 25..64, rows: 65..16384, nrhs: 1..16, batch: 513.., use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, rows: 353..16384, nrhs: 1..64, batch: 17.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 13..64, rows: 65..16384, nrhs: 1..16, batch: 129.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 9..64, rows: 9..64, nrhs: 1..1024, batch: 8193.., use: [custom:packed, torch]}
- {dtype: complex128, shared: false, n: 9..64, rows: 9..64, nrhs: 1..1024, batch: 2049.., use: [torch, custom:packed]}
- {dtype: [complex64, complex128], shared: false, n: 13..64, rows: 2049..16384, nrhs: 1..16, batch: 9.., use: [torch, custom:streamed]}
- {shared: false, n: 33..64, rows: 33..64, nrhs: 1..1024, batch: 33.., use: [custom:packed, torch]}
- {shared: false, n: 13..64, rows: 1..16384, nrhs: 1..16, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..64, rows: 1..16384, nrhs: 1..4, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..64, rows: 1..64, nrhs: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 49..64, rows: 8193..16384, nrhs: 1..64, use: [torch, custom:streamed]}
- {shared: false, n: 49..64, rows: 1..16384, nrhs: 1..64, batch: 1, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 49..64, rows: 1..1024, nrhs: 1..64, batch: 1..64, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..64, rows: 1..4096, nrhs: 1..64, batch: 1..8, use: [custom:streamed, torch]}
- {shared: false, n: 49..64, rows: 1..16384, nrhs: 1..64, use: [torch, custom:streamed]}
- {dtype: [float64, complex64], shared: false, n: 65..256, rows: 13..48, nrhs: 1..16, batch: 2049.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..256, rows: 13..48, nrhs: 2..16, use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 65..352, rows: 49..64, nrhs: 1..64, batch: 5..128, use: [custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 65..352, rows: 1..64, nrhs: 1, batch: 1..512, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..512, rows: 1..12, nrhs: 1..4, batch: 1..8192, use: [custom:streamed, torch]}
- {shared: false, n: 65..512, rows: 13..24, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 705..2048, rows: 1..64, nrhs: 1, use: [torch, custom:streamed]}
- {shared: false, n: 65..2048, rows: 1..32, nrhs: 1, batch: 1025.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 705..2048, rows: 1..64, nrhs: 1..4, batch: 1..512, use: [torch, custom:streamed]}
- {shared: false, n: 65..2048, rows: 1..8, nrhs: 1..4, use: [custom:streamed, torch]}
- {dtype: float64, shared: false, n: 513..2816, rows: 13..24, nrhs: 2..16, batch: 1, use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 257..4096, rows: 13..16, nrhs: 5..16, batch: 65.., use: [custom:streamed, torch]}
- {shared: false, n: 2049..4096, rows: 1..8, nrhs: 2..4, batch: 257.., use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 257..16384, rows: 13..24, nrhs: 9..16, batch: 33.., use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 2049..16384, rows: 1..4, nrhs: 2..4, batch: 2.., use: [custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 2049..16384, rows: 1..4, nrhs: 2..4, batch: 2.., use: [custom:streamed, torch]}
- {shared: false, n: 65..16384, rows: 1..12, nrhs: 1..4, use: [torch, custom:streamed]}
- {shared: false, n: 65..16384, rows: 49..64, nrhs: 1..64, use: [torch, custom:streamed]}
- {shared: false, n: 65..16384, rows: 13..64, nrhs: 1..16, use: [torch, custom:streamed]}
