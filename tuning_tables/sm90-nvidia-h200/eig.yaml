# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: eig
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
- {n: 1..64, batch: 16385.., use: [custom:packed, custom:spread, torch]}
- {n: 1..64, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 65..96, use: [custom:spread, torch]}
- {dtype: float32, n: 97..160, use: [custom:spread, torch]}
- {n: 65..208, batch: 1, use: [custom:spread, host, torch]}
- {dtype: complex128, n: 209..256, batch: 1, use: [host, torch]}
- {dtype: float32, n: 209..352, batch: 1, use: [host, torch]}
- {n: 209..512, batch: 1, use: [torch, host]}
- {dtype: [float32, float64], n: 513..1024, batch: 1, use: [torch, host]}
