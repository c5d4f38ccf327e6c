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
  date: "2026-12-29"
rules:
- {shared: false, n: 13..64, rows: 257..2048, nrhs: 1..8, batch: 1..16, use: [custom:streamed, torch]}
- {dtype: float64, shared: false, n: 49..64, rows: 25..8192, nrhs: 1..64, batch: 1..2, use: [custom:streamed, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..24, rows: 1..2048, nrhs: 1..16, batch: 2..256, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..24, rows: 1..352, nrhs: 1..16, batch: 2..1024, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 13..24, rows: 257..2048, nrhs: 1..16, batch: 1..32, use: [custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 13..64, rows: 257..16384, nrhs: 1..16, batch: 1..4, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..48, rows: 257..2048, nrhs: 1..16, batch: 1..32, use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 49..64, rows: 49..16384, nrhs: 1..64, batch: 1..2, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 9..352, rows: 13..16, nrhs: 1..16, batch: 1..512, use: [custom:streamed, custom:packed, torch]}
- {shared: false, n: 1..512, rows: 1..8, nrhs: 1..4, batch: 5..256, use: [custom:packed, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 49..64, rows: 97..16384, nrhs: 9..64, batch: 129..4096, use: [custom:packed, torch, custom:streamed]}
- {dtype: float32, shared: false, n: 17..64, rows: 65..256, nrhs: 1..16, batch: 257..4096, use: [custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..16, rows: 1..64, nrhs: 5..64, batch: 1..16384, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 49..64, rows: 161..256, nrhs: 1..64, batch: 1..16, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..8, rows: 17..16384, nrhs: 2..4, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..8, rows: 209..5632, nrhs: 1..4, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..64, rows: 1..256, nrhs: 1..64, batch: 1..64, use: [custom:packed, custom:streamed, torch]}
- {dtype: float64, shared: false, n: 13..16, rows: 13..2816, nrhs: 1..16, batch: 1..16384, use: [custom:packed, custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 13..48, rows: 65..256, nrhs: 1..16, batch: 257.., use: [custom:packed, torch, custom:streamed]}
- {shared: false, n: 49..64, rows: 1..256, nrhs: 1..32, batch: 1..32, use: [custom:packed, custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 257..512, rows: 1..12, nrhs: 1..4, batch: 1..1024, use: [custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 257..704, rows: 1..4, nrhs: 1..4, batch: 1..1024, use: [custom:streamed, torch]}
- {shared: false, n: 1..704, rows: 1..4, nrhs: 1..4, batch: 65..256, use: [custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 13..16, rows: 1..16384, nrhs: 9..16, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..8, rows: 1..64, nrhs: 2..64, batch: 1..32768, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..48, rows: 33..48, nrhs: 1..64, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..4, rows: 1..16384, nrhs: 2..4, use: [custom:packed, custom:streamed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1..16384, rows: 1..12, nrhs: 1..4, batch: 4097.., use: [custom:packed, torch, custom:streamed]}
- {shared: false, n: 33..16384, rows: 1..4, nrhs: 1, batch: 2049.., use: [custom:packed, torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 5..16384, rows: 1..16, nrhs: 1..4, batch: 4097.., use: [custom:packed, torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 13..24, rows: 1..256, nrhs: 1..16, batch: 1..256, use: [custom:packed, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 49..64, rows: 1..256, nrhs: 1..64, batch: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 17..24, rows: 1..64, nrhs: 1..64, batch: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 257..352, rows: 1..12, nrhs: 1..4, batch: 1..512, use: [custom:streamed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 49..64, rows: 705..16384, nrhs: 17..64, batch: 9.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..64, rows: 1..2048, nrhs: 1..64, batch: 1..16, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..256, rows: 13..32, nrhs: 1..16, batch: 1..512, use: [custom:streamed, custom:packed, torch]}
- {dtype: float32, shared: false, n: 1..24, rows: 1..16384, nrhs: 1, batch: 1..16384, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..4, rows: 13..64, nrhs: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 13..24, rows: 161..2816, nrhs: 1..8, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 9..16384, rows: 1..32, nrhs: 1..4, batch: 4097.., use: [custom:packed, torch, custom:streamed]}
- {dtype: float32, shared: false, n: 13..64, rows: 17..2816, nrhs: 1..16, batch: 4097.., use: [custom:packed, torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..24, rows: 17..64, nrhs: 1..1024, batch: 129..512, use: [custom:packed, torch, custom:streamed]}
- {shared: false, n: 65..16384, rows: 17..64, nrhs: 2..16, batch: 129.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 257..16384, rows: 1..64, nrhs: 1, batch: 1025.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..352, rows: 1..12, nrhs: 1..4, batch: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..512, rows: 1..4, nrhs: 1..4, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..256, rows: 1..24, nrhs: 1..4, batch: 1..512, use: [custom:packed, custom:streamed, torch]}
- {dtype: float64, shared: false, n: 25..64, rows: 5633..16384, nrhs: 9..16, batch: 5.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..32, rows: 1..16384, nrhs: 1..16, batch: 1..16, use: [custom:streamed, custom:packed, torch]}
- {dtype: float32, shared: false, n: 1..64, rows: 4097..16384, nrhs: 1..4, use: [custom:streamed, torch]}
- {shared: false, n: 65..16384, rows: 49..64, nrhs: 1..64, use: [torch, custom:streamed]}
- {shared: false, n: 13..64, rows: 5633..16384, nrhs: 9..16, batch: 33.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 13..16, rows: 17..16384, nrhs: 2..16, batch: 2049.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 17..16384, rows: 13..16, nrhs: 1..16, batch: 4097.., use: [torch, custom:streamed]}
- {shared: false, n: 65..16384, rows: 13..64, nrhs: 1..16, use: [torch, custom:streamed]}
- {shared: false, n: 33..64, rows: 5633..16384, nrhs: 9..16, batch: 2.., use: [torch, custom:streamed]}
- {shared: false, n: 33..64, rows: 257..5632, nrhs: 5..16, batch: 33.., use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, rows: 705..16384, nrhs: 9..64, batch: 2.., use: [torch, custom:streamed]}
- {dtype: complex64, shared: false, n: 5..64, rows: 353..16384, nrhs: 1, batch: 257.., use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, rows: 2049..16384, nrhs: 1..64, batch: 17.., use: [torch, custom:streamed]}
- {shared: false, n: 49..64, rows: 65..16384, nrhs: 17..64, use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 33..64, rows: 5..64, nrhs: 33..1024, batch: 129.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..64, rows: 1..512, nrhs: 1..64, batch: 1..128, use: [custom:packed, custom:streamed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 5..64, rows: 2817..16384, nrhs: 1, batch: 9.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 13..64, rows: 353..16384, nrhs: 5..16, batch: 17.., use: [torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..48, rows: 1..512, nrhs: 1..16, batch: 1..256, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 13..16, rows: 65..5632, nrhs: 1..8, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 13..64, rows: 1025..16384, nrhs: 2..16, batch: 3.., use: [torch, custom:streamed]}
- {shared: false, n: 13..64, rows: 65..16384, nrhs: 1..16, batch: 65.., use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, rows: 49..64, nrhs: 33..1024, batch: 257.., use: [torch, custom:packed]}
- {dtype: [float32, float64, complex64], shared: false, n: 17..64, rows: 25..32, nrhs: 1..1024, batch: 65..512, use: [custom:packed, torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 49..64, rows: 33..64, nrhs: 2..1024, batch: 129.., use: [torch, custom:packed]}
- {dtype: float32, shared: false, n: 13..64, rows: 65..16384, nrhs: 1..16, use: [custom:streamed, torch]}
- {shared: false, n: 65..16384, rows: 1..64, nrhs: 1..4, use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 5..8, rows: 1..12, nrhs: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 17..64, rows: 17..64, nrhs: 65..1024, batch: 9.., use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 1..16384, rows: 13..32, nrhs: 1..16, batch: 131073.., use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 13..64, rows: 65..512, nrhs: 1..16, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..64, rows: 1..16, nrhs: 2..64, batch: 1..8192, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 13..32, rows: 1..16384, nrhs: 1..16, batch: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..12, rows: 49..16384, nrhs: 1..4, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..8, rows: 1..48, nrhs: 1..1024, batch: 1..16384, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 33..64, rows: 33..64, nrhs: 9..1024, batch: 33..256, use: [custom:packed, torch]}
- {shared: false, n: 1..64, rows: 1..4, nrhs: 1..1024, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..64, rows: 1..64, nrhs: 1..1024, batch: 1..256, use: [custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 17..32, rows: 25..16384, nrhs: 1..16, use: [custom:packed, torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 17..64, rows: 17..64, nrhs: 65..1024, use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 5..64, rows: 33..64, nrhs: 9..1024, use: [torch, custom:packed]}
- {shared: false, n: 13..64, rows: 1..16384, nrhs: 1..16, batch: 1..4, use: [custom:streamed, torch]}
- {shared: false, n: 13..64, rows: 1..5632, nrhs: 1..16, batch: 1..32, use: [custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 25..64, rows: 17..64, nrhs: 1..1024, batch: 1025.., use: [torch, custom:packed]}
- {shared: false, n: 1..16, rows: 1..16384, nrhs: 1..4, batch: 1..4096, use: [custom:packed, custom:streamed, torch]}
- {shared: false, n: 1..64, rows: 1..16384, nrhs: 1..4, use: [custom:packed, torch, custom:streamed]}
- {shared: false, n: 5..64, rows: 1..64, nrhs: 1..1024, use: [custom:packed, torch]}
