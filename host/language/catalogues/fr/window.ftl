# The technician's screen: what only the window says.
