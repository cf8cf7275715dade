# Launches from a learning system.
