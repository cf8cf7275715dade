# The technician's screen, in the browser and in the window.
