# Plain words for a technician's screen.

needed-sling = a sling
needed-danger_tag = a tag
