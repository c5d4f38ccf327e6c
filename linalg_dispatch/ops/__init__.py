"""Internal. torch's signatures, one file a family: check the arguments, broadcast, describe the problem."""
