# The host's own words and the engine's refusals, in Spanish.
# It is model-written, and has not been reviewed by a native speaker.
#
# An object arrives with its article ("la manguera"), and its gender is not known. So no object follows "de" or "a",
# which would merge with "el", and no adjective or pronoun agrees with one. The reader is "usted".

## Values

decimal-mark = ,
percent = { $number } %
hidden = (valor oculto)
none = nada
true = sí
false = no
list = { $first } y { $last }
list-more = { $first } y { $count } más
part-of = { $part } ({ $owner })

## The timeline

cannot = { $actor } no puede hacer «{ $request }»: { $reason }
no-longer = terminado: { $what }
broken-off = interrumpido: { $what } ({ $reason })
went-back = retroceso de { $time }
went-back-to-limit = retroceso de { $time }: el historial no llega más atrás
not-your-actor = usted controla a { $actor } y no puede dar órdenes a nadie más
only-watch = esto es una demostración, así que no hay nada que controlar
only-replay = Esto es una grabación y no se puede modificar.
no-help = en una evaluación no hay ayuda ni se puede retroceder

## The tutor

mode-demonstrate = Demostración
mode-guide = Guiado
mode-practise = Práctica
mode-assess = Evaluación
alternative = una de varias opciones
optional = opcional
undone = hay que repetir: { $step }
mistake = ERROR ({ $kind }): { $reason }
breach = También incumple esta regla: { $reason }
out-of-sight = `{ $expression }` no se ve a simple vista: inspeccione, mida o lea un instrumento
move = { $verb }: { $objects }
turn-of = Para { $actor }: { $step }
on-your-own = Realice el trabajo sin ayuda.
hint-finished = No queda nada por hacer.
hint-busy = Espere a que termine la acción en curso.
hint-object = Fíjese en { $object }.
hint-again = Hay que repetir este paso antes de seguir: { $step }
hint-other = Ahora debe actuar { $actor }, en este paso: { $step }
stuck = Ya no es posible realizar este paso: { $step }
undecided = Aún no se ha encontrado la forma de realizar este paso: { $step }
damaged = Material dañado: { $objects }.
obstacle = Lo que lo impide: { $reason }.
outcome-passed = Procedimiento terminado: aprobado
outcome-below = Procedimiento terminado: nota insuficiente
outcome-failed = Procedimiento fallido
outcome-incomplete = Procedimiento incompleto
score = Nota: { $share }
score-rule = La nota es la proporción de pasos realizados, menos estas penalizaciones. Un intento fallido obtiene un cero.
score-pass = La nota mínima para aprobar es { $share }.
score-steps = Pasos realizados
charge-order = orden de los pasos
charge-part = pieza
charge-tool = herramienta
charge-value = valor
charge-time = tiempo
charge-minor = seguridad, leve
charge-serious = seguridad, grave
charge-critical = seguridad, crítico
charge-hint = pista
charge-rewind = retroceso

## Plain words

plain-part-of = { $part } ({ $owner })
plain-hidden = un valor desconocido
plain-mistake = Error ({ $kind }): { $reason }
plain-not_applicable = eso no se puede hacer con { $object }
plain-same_object = { $object } no puede servir para ambas cosas
plain-not_held = tome primero { $object }
plain-nothing_held = tome primero { $interface }
plain-no_resource = { $owner } no puede hacer eso
plain-too_few = { $owner } no puede hacer eso sin ayuda
plain-unfilled = falta algo para hacer eso
plain-crowded = no se puede unir nada más con { $object }
plain-missing_parameter = debe indicar: { $parameter }
plain-bad_parameter = ese valor no es válido
plain-cannot_evaluate = eso no se puede hacer ahora
plain-suspended = la simulación se ha detenido para { $object }: avise a su instructor
plain-plugin_fault = una parte de la simulación se ha detenido: avise a su instructor
plain-in_event = { $object } no está disponible
plain-hidden_field = eso no se puede hacer ahora
plain-no_means = aquí no hay nada que permita lograrlo
plain-no_targets = eso no se puede hacer aquí
needed-other = lo necesario para ello
# This follows the word for a point, in place of its coordinates.
chosen-spot = elegido

## The window

ui-play-as = Actuar como
ui-camera = Cámara
ui-orbit = Órbita
ui-follow = Seguimiento
ui-first-person = Primera persona
ui-film = Película
ui-views = Vistas
ui-show = Mostrar
ui-work = Trabajo
ui-overview = Conjunto
ui-inside = Interior
ui-whole = Montado
ui-exploded = { $thing }, despiece
ui-in-section = { $thing }, en sección
ui-section-depth = Profundidad
ui-names = Nombres
ui-relations = Relaciones
ui-procedure = Procedimiento
ui-edit = Editar
ui-watch = Ver la demostración
ui-watch-anyway = Sí: empezar de nuevo y perder lo que he hecho
ui-help = Ayuda
ui-play = Reproducir
ui-pause = Pausa
ui-key-space = Espacio
ui-tick-back = Un instante atrás
ui-tick-on = Un instante adelante
ui-past = Esto es el pasado. Reprodúzcalo para verlo de nuevo, o actúe para seguir de otro modo desde aquí.
ui-first-advice = Haga clic en un objeto para ver qué puede hacer { $actor } con él, o en el suelo para ir allí.
ui-you-play = Usted controla a { $actor }. Haga clic en un objeto o en el suelo.
ui-log-empty = Aquí se registra lo que ocurre.
ui-go-back = Volver a este momento
ui-prompt = Una línea de script, por ejemplo: offers { $actor }
ui-things = Objetos
ui-parts = Piezas
ui-stop = Parar
ui-back = Atrás
ui-suspended = en suspenso tras un error
ui-plot = Representar a lo largo del tiempo
ui-plotted = { $thing }, tiempo en segundos
ui-free = libre
ui-busy = en acción
ui-busy-with = en acción: { $thing }
ui-holding = sostiene un objeto
ui-holding-with = sostiene: { $thing }
ui-one-of = { $count } para elegir
ui-not-now = Ahora no es posible
ui-stops-first = { $actor } se detiene primero
ui-zoom-to = Acercar
ui-hint = Pista
ui-thinking = Buscando…
ui-back-to-step = Volver al inicio de este paso
ui-scoring = Cómo se califica
ui-your-answer = Su respuesta, y luego Intro
ui-help-thing = Clic en un objeto
    Ver las acciones posibles
ui-help-floor = Clic en el suelo
    Ir allí
ui-help-number = Clic en un número azul
    Representarlo a lo largo del tiempo
ui-help-drag = Arrastrar
    Mirar alrededor
ui-help-right-drag = Arrastrar con el botón derecho
    Desplazar la vista
ui-help-wheel = Rueda
    Acercar o alejar
ui-help-zoom = F
    Acercar el objeto seleccionado
ui-help-home = Inicio
    Volver a la vista inicial
ui-help-work =
    W
    Dejar que la cámara siga el trabajo
ui-help-camera = C
    Cámara siguiente
ui-help-actor = N
    Personaje siguiente
ui-help-hint = H
    Una pista
ui-help-trees = T
    Los árboles del personaje seleccionado
ui-help-pause = Espacio
    Pausa
ui-help-tick = Izquierda, Derecha
    Un instante atrás o adelante
ui-help-line = Intro
    Escribir una línea de script
ui-help-close = Esc
    Cerrar el menú y luego quitar la selección

## The engine's reasons

not_an_actor = { $actor } no puede actuar
unknown_verb = el verbo «{ $verb }» no está definido
wrong_targets = escríbalo así: { $usage }
not_applicable = { $object } no sirve: le falta la capacidad «{ $interface }»
same_object = { $object } no puede tener dos funciones a la vez
gone = { $object } ya no existe
not_held = { $holder } no tiene { $object } en la mano
nothing_held = { $holder } no tiene en la mano lo necesario: { $interface }
no_resource = { $owner } no tiene el recurso necesario: { $interface }
too_few = { $owner } necesita un recurso «{ $interface }» más
unfilled = nada puede cumplir la función «{ $role }»
busy = { $object } no está disponible: { $blockers }
in_use = { $object } está en uso: { $blockers }
built_in = { $object } forma una sola pieza con { $owner }
carries = { $object } lleva { $carrier }, así que no puede ser al revés
crowded = { $object } participa en demasiadas relaciones
unknown_parameter = el verbo «{ $verb }» no tiene el parámetro «{ $parameter }»
missing_parameter = indique un valor para «{ $parameter }»
bad_parameter = { $problem }
too_low = «{ $parameter }» debe ser como mínimo { $limit }, no { $value }
too_high = «{ $parameter }» debe ser como máximo { $limit }, no { $value }
out_of_reach = { $actor } no puede alcanzar { $object }
cannot_evaluate = no se puede calcular `{ $expression }`: { $problem }
suspended = la capacidad «{ $capacity }» está suspendida para { $object }, tras un error del plugin { $plugin }
plugin_fault = el plugin { $plugin } ha fallado: { $cause }
ended = ya no se cumple: { $relation }
on_the_way = { $relation } (de camino)
bad_value = valor incorrecto para { $object }: { $problem }
displaced = { $relation }
stopped = { $actor } se detiene
edited = se han modificado los archivos
called_off = { $problem }
in_event = { $object } ya participa en el evento { $event }
no_cast = nadie tiene el papel «{ $parameter }»
hidden_field = depende de un valor oculto
no_means = aquí nadie tiene forma de lograr `{ $goal }`
no_effect = { $attempt }, pero eso no da el resultado buscado
no_targets = «{ $verb }» no se aplica a lo que indica este paso
would_break = eso incumpliría una regla: { $rule }
answered = { $actor } responde: { $answer }
endless = eso no termina nunca
wrong_order = este trabajo en { $object } no corresponde ahora: el paso es «{ $step }»
wrong_place = { $part } no va en { $place }: el paso es «{ $step }»
wrong_role = de eso se encarga { $actor }
wrong_tool = { $tool } no es la herramienta adecuada para este paso
wrong_value = { $parameter } { $value } no vale para este paso, que requiere { $wanted }
other_value = otro valor
wrong_answer = «{ $answer }» no es la respuesta correcta
no_question = ahora no hay ninguna pregunta que responder
no_choice = «{ $answer }» no está entre las opciones: { $choices }
late = este paso ha durado más de { $limit }
out_of_time = el trabajo ha durado más de { $limit }
no_more_tries = no quedan intentos para esta pregunta
