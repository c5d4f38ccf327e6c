"""Internal. From a problem, a device and a table to a plan; the plan cache; explain, trace and use_backend."""
