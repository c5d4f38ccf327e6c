"""`fuse`: a function of one small problem, mapped over a batch as one kernel. It is a small compiler:

record     tracing.py runs the function on one problem. rules.py spells each of its ops in terms of a few.
lower      lowering.py turns that tape, less its repeats and constants, into the loops over arrays of program.py.
simplify   simplifying.py updates arrays in place. rolling.py finds the function's loops, so that each stands once.
schedule   scheduling.py picks the threads for a problem, and a place in memory for each array.
emit       emitting.py writes the CUDA, and kernel.py launches it.
"""
