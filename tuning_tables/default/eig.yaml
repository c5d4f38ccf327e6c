format: 1
op: eig
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Our kernels, if the GPU has the shared memory. Then the host, since torch loops, and is slow until matrices are large.
- {n: 1..256, use: [custom, host, torch]}
- {use: [torch, host]}
