# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: eigvals
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2027-01-01"
rules:
- {n: 1..96, batch: 16385.., use: [custom:packed, custom:spread, torch]}
- {n: 1..96, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 97..128, use: [custom:spread, torch]}
- {dtype: [float32, float64], n: 129..160, use: [custom:spread, torch]}
- {dtype: float32, n: 161..208, use: [custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 257..352, batch: 1, use: [torch, host]}
- {n: 97..352, batch: 1, use: [custom:spread, host, torch]}
- {n: 353..512, batch: 1, use: [torch, host]}
- {dtype: [float32, float64], n: 513..1024, batch: 1, use: [torch, host]}
- {dtype: float32, n: 1025..2048, batch: 1, use: [torch, host]}
