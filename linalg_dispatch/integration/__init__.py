"""Internal. Reaching code that calls torch directly."""
