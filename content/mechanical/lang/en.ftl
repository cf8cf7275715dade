# Plain words for a technician's screen.

needed-container = a can or a pan
needed-rag = a rag or a brush
needed-dispenser = something to apply
needed-grease_gun = a grease gun
needed-pliers = pliers
needed-puller = a puller
needed-g_clamp = a clamp
needed-feeler_gauge = a feeler gauge
needed-dial_gauge = a dial gauge
