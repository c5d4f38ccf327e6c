"""Internal. The sweep that measures a GPU, and what fits, validates and draws its tables. No call imports it."""
