# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: matrix_exp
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
- {n: 1..256, use: [custom:packed, composite]}
- {n: 257..512, batch: 1..16, use: [composite]}
- {dtype: [float32, float64], n: 257..512, use: [composite]}
- {dtype: [float32, float64], n: 513..1024, batch: 1..16, use: [composite]}
- {n: 513..2048, batch: 1..4, use: [composite]}
- {dtype: float32, n: 2049..2816, batch: 1..4, use: [composite]}
- {dtype: float32, n: 2817..4096, batch: 1, use: [composite]}
