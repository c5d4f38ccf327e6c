format: 1
op: lu
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# One launch where the matrix fits, and else `lu_factor` by its own table.
- {dtype: complex128, n: 97..256, rows: 97..256, batch: 1, use: [composite, torch]}
- {n: 1..256, rows: 1..256, use: [custom, composite, torch]}
- {n: 257..2048, rows: 1..8, use: [custom, composite, torch]}
- {n: 1..8192, use: [composite, torch]}
- {rows: 1..8192, use: [composite, torch]}
- {use: [torch, composite]}
