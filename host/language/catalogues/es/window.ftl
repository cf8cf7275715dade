# The window's own words, in Spanish.
# It is model-written, and has not been reviewed by a native speaker.

ui-window-steps = Pasos
ui-window-options = Menú
ui-window-messages = Mensajes
ui-window-picture = Imagen
ui-window-close = Cerrar
ui-window-more = Más
ui-window-nothing = Ahora no se puede hacer nada con esto.
ui-window-confirm = Aceptar
ui-window-keypad = Teclado numérico
ui-window-decimal-separator = ,
ui-window-search = Escriba para buscar un objeto
ui-window-no-match = No hay nada con ese nombre.
ui-window-narrow = Hay más objetos. Escriba un nombre para buscar uno.
ui-window-speed = Velocidad
ui-window-view-wide = Todo
ui-window-view-top = Desde arriba
ui-window-no-font = Parte del texto no se puede mostrar porque este equipo no tiene la fuente necesaria. Hay que instalar { $thing }.
ui-window-help-things = T
    La lista de objetos
ui-window-help-steps = S
    Los pasos y la nota
ui-window-help-options = M
    El menú
ui-window-help-focus = Tab o las flechas, y luego Intro
    Elegir un control
ui-window-help-close = Esc
    Cerrar lo que esté abierto
