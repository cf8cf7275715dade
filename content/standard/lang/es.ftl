# The standard pack in Spanish.
# It is model-written, and has not been reviewed by a native speaker.
#
# An object arrives with its article ("la manguera"), and its gender is not known. So no object follows "de" or "a",
# which would merge with "el", and no adjective or pronoun agrees with one. The reader is "usted".

## Verbs, as a menu has them

verb-answer = Responder
verb-approach = Acercarse
verb-close = Cerrar
verb-drive = Clavar a fondo
verb-fit = Montar
verb-give = Dar
verb-grasp = Tomar
verb-insert = Enroscar a mano
verb-inspect = Inspeccionar
verb-lock = Bloquear
verb-look = Mirar
verb-measure = Medir
verb-nail = Clavar
verb-open = Abrir
verb-pull = Extraer
verb-put = Colocar
verb-read = Leer
verb-release = Soltar
verb-remove = Desmontar
verb-screw = Apretar
verb-steady = Sujetar con contrallave
verb-stop = Parar
verb-switch_off = Apagar
verb-switch_on = Encender
verb-talk = Hablar
verb-unlock = Desbloquear
verb-unscrew = Desenroscar
verb-wait = Esperar
verb-walk = Ir

## Parts

label-right_hand = mano derecha
    .in-text = la mano derecha
label-left_hand = mano izquierda
    .in-text = la mano izquierda
label-legs = piernas
    .in-text = las piernas
label-ears = oído
    .in-text = el oído
label-voice = voz
    .in-text = la voz
label-gaze = mirada
    .in-text = la mirada
label-port = toma
    .in-text = la toma
label-p1 = toma 1
    .in-text = la toma 1
label-p2 = toma 2
    .in-text = la toma 2
label-p3 = toma 3
    .in-text = la toma 3
label-p4 = toma 4
    .in-text = la toma 4

## Hands and weight

holds = { $holder } sostiene { $item }
grasping = { $actor } toma { $item }
putting = { $actor } coloca { $item } sobre { $surface }
giving = { $actor } da { $item } a { $receiver }
releasing = { $actor } suelta { $item }
hands_full = { $actor } tiene las manos ocupadas: { $blockers }
holds-hands_full = { $holder } tiene las manos ocupadas: { $blockers }
giving-hands_full = { $receiver } tiene las manos ocupadas: { $blockers }
too_heavy = { $item } pesa { $item_weight_mass }, y { $actor } solo puede levantar { $hand_strength }
holds-too_heavy = { $item } pesa { $item_weight_mass }, y { $holder } solo puede levantar { $hand_strength }
giving-too_heavy = { $item } pesa { $item_weight_mass }, y { $receiver } solo puede levantar { $hand_strength }
taken = { $item } no está libre: { $blockers }
putting-carried = { $actor } lleva { $surface }
not_graspable = no se puede tomar { $part } con la mano
on = { $thing } está sobre { $base }
lands = { $self } cae sobre { $self_carrier }
lands_on_ground = { $self } cae al suelo

## Walking

walking = { $actor } va hacia { $goal }
approaching = { $actor } va hacia { $goal }
going = { $actor } va hasta el punto { $to }
no_path = { $actor } no encuentra dónde situarse para alcanzar { $goal }
going-no_path = { $actor } no encuentra ningún camino hasta el punto { $to }
carried = { $goal } se desplaza con { $actor }
off_the_ground = el punto { $to } no está en el suelo: el eje vertical es Y

## Nailing

tacked = { $nail } se sostiene por la punta en { $base }
nailed = { $nail } está a fondo en { $base }
nailing = { $actor } clava { $nail } en { $base } con { $hammer }
driving = { $actor } termina de clavar { $nail } con { $hammer }
pulling = { $actor } extrae { $nail } con { $hammer }
blow = { $hammer } golpea { $nail }
blow-blow = un golpe hunde { $nail } hasta { $depth } de { $nail_length }
home_already = { $nail } ya está a fondo
not_standing = { $nail } no se sostiene en ningún soporte
not_in = { $nail } no está en ningún soporte

## Threads

engaged = { $part } rosca en { $hole }
screwed = una unión roscada fija { $part } en { $hole }
inserting = { $actor } enrosca a mano { $part } en { $hole }
withdrawing = { $actor } separa { $part } y { $hole }
screwing = { $actor } aprieta { $part } a { $torque } con { $tool }
unscrewing = { $actor } desenrosca { $part } con { $tool }
steadies = { $actor } sujeta { $part } con { $tool } como contrallave
inserting-built_in = { $part } forma una sola pieza con { $part_owner }
still_screwed = primero hay que desenroscar { $part } en { $hole } (vueltas: { $part_turns }, par de apriete: { $part_torque })
not_engaged = { $part } no está en ninguna rosca
fixed_half = { $part } no se mueve: trabaje sobre { $joint_part }
same_gender = tanto { $part } como { $hole } tienen rosca { $value3 }
wrong_size = { $part } es de { $part_size }, pero { $hole } es de { $hole_size }
already_screwed = una unión roscada ya fija { $part } en { $hole }
unscrewed = se ha desenroscado { $part }
unknown_size = no se entiende la rosca { $size }: escriba, por ejemplo, M16, M16x1.5, 1/2-13 UNC, 1/2 NPT o G1/2, o indique pitch, head y rated_torque
no_pitch = falta el paso de la rosca { $size }, como en M25x1.5 o 1/2-13
wrong_pitch = el paso de la rosca { $size } no corresponde a su diámetro o a su serie: corríjalo, o indique pitch, head y rated_torque
strips = la rosca se pasa en { $self }: no soporta más de { $strip_torque }
no_tool = { $actor } no tiene en la mano ninguna herramienta para girar { $part }
steadies-wrong_tool = { $tool } es de { $tool_size }, pero { $part } necesita { $part_head }
screwing-wrong_tool = { $tool } es de { $tool_size }, pero { $part } necesita { $part_head }
unscrewing-wrong_tool = { $tool } es de { $tool_size }, pero { $part } necesita { $part_head }
needs_backup = { $hole } gira a la vez: hace falta una contrallave
tool_stopped = { $tool } no gira
tighter_already = { $part } ya está a { $part_torque }: afloje primero
stripped = la rosca está pasada en { $value1 }
not_screwed = no hay nada que desenroscar en { $part }
too_tight = { $part } está a { $part_torque }, y { $tool } no pasa de { $tool_max_torque }
steady_already = { $part } no necesita contrallave
word-an-outer = macho
word-an-inner = hembra

## Assembly

seated = { $part } está en su sitio en { $seat }
fitting = { $actor } monta { $part } en { $seat }
unseating = { $actor } desmonta { $part }
covered = { $self } queda tras { $value2 }
wrong_shape = { $part } es del tipo «{ $part_shape }», pero { $seat } admite el tipo «{ $seat_accepts }»
bolted = { $value1 } todavía sujeta { $value2 }
not_fitted = { $part } no está en ningún alojamiento

## Switches and padlocks

switching = { $actor } pone { $switch } { $value3 }
word-on = en marcha
word-off = en paro
already_on = { $switch } ya está en marcha
already_off = { $switch } ya está en paro
still_on = { $self } sigue en marcha
locks = { $fitter } ha bloqueado { $hasp } con { $padlock }
locking = { $actor } bloquea { $hasp } con { $padlock }
unlocking = { $actor } retira { $padlock } que bloquea { $hasp }
locked = { $self } está bajo bloqueo, con { $value2 }
not_your_lock = { $lock_fitter } colocó { $padlock }, y nadie más puede retirar el bloqueo
not_locked = ningún candado bloquea { $hasp }

## Hydraulics

coupled = un acoplamiento une { $one } y { $other }
uncoupled = se ha desenroscado { $one }
network = el aceite comunica { $members }
misbuilt = error de construcción en { $misbuilt }: cada cámara necesita una capacitancia y una presión, y cada paso una conductancia, una entrada y una salida que nombren sus propias cámaras
drips = { $self } gotea aceite
pours = { $self } pierde aceite a chorro
stops_leaking = { $self } deja de tener fugas, tras perder { $spilled }
too_short = { $self_owner } solo mide { $self_owner_hose_length } y no llega hasta { $hole }
tether = { $self } une { $ends }
taut = { $self } no da más de sí: { $pulled } se escapa de la mano
word-opens = abre
word-closes = cierra
already_open = { $valve } ya está en posición abierta
already_closed = { $valve } ya está en posición cerrada
reading = { $actor } lee { $gauge }
reading-reading = { $gauge } marca { $value2 }
inspecting = { $actor } inspecciona { $port }
wet = { $port } tiene una fuga de { $port_leak }
dry = { $port } no tiene fugas

## Inspecting and measuring

doing_inspect = { $actor } inspecciona { $thing }
inspect_notice = { $thing }: { $thing_inspectable_seen }
word-nothing-wrong = sin anomalías
doing_measure = { $actor } mide { $thing } con { $instrument }
measure_notice = { $thing } mide { $thing_measurable_measured }

## Talking and looking

talking =
    { $value2 ->
        [talks] { $actor } habla con { $listener }
       *[says] { $actor } dice a { $listener }{ $value4 }
    }
cannot_hear = { $listener } no puede escuchar: { $blockers }
looking = { $actor } mira hacia { $sight }
own_part = { $actor } no puede mirar una parte de su propio cuerpo: { $sight }
deafens = { $source } ensordece a { $ears_owner }
deafened = { $ears_owner } ya solo oye ruido
relieved = { $source } ya no ensordece a { $ears_owner }
quiet = { $source } ya no se oye

## Conduct

humanoid = { $self } tiene { $resources }
facing = { $actor } se vuelve hacia { $sight }
facing-carried = { $sight } se desplaza con { $actor }
gesturing = { $actor } hace un gesto: { $sign }
nothing_there = no hay nada que mirar
no_waypoint = { $self } no conoce ningún punto de paso para «{ $purpose }»
nowhere = no hay objetivo ni lugar adonde ir
cornered = { $self } no tiene adónde ir

## Capacities

word-caliper = calibre
word-component = componente
word-covered = bajo cubierta
word-ears = oído
word-gauge = manómetro
word-gaze = mirada
word-graspable = objeto manejable
word-hammer = martillo
word-hand = mano
word-hasp = punto de bloqueo
word-hose = manguera
word-humanoid = humanoide
word-hydraulic = hidráulica
word-inspectable = objeto de inspección
word-legs = piernas
word-measurable = objeto de medición
word-nail = clavo
word-nailable = soporte para clavar
word-noise = ruido
word-padlock = candado
word-physical = objeto físico
word-port = toma
word-pump = bomba
word-resource = recurso
word-seat = alojamiento
word-source = fuente
word-surface = superficie
word-switch = interruptor
word-tank = depósito
word-tether = unión flexible
word-thread = rosca
word-tool = herramienta
word-valve = válvula
word-vessel = recipiente
word-voice = voz
word-waypoint = punto de paso
word-weight = peso
word-wrench = llave

## Fields, parameters and roles

word-accepts = admite
word-appeal = atractivo
word-blow = avance por golpe
word-bolts = fijaciones
word-bore = diámetro interior
word-capacitances = capacitancias
word-chamber = cámara
word-depth = profundidad
word-drive = accionamiento
word-external = macho
word-finding = estado real
word-flow = caudal
word-gap = holgura
word-hardness = dureza
word-head = distancia entre caras
word-holder = portador
word-hole = orificio roscado
word-inlets = entradas
word-joint = unión
word-leak = fuga
word-length = longitud
word-lifts = alturas de impulsión
word-loud = ruidoso
word-mass = masa
word-mate = contrapieza
word-max_torque = par máximo
word-measured = valor medido
word-needs_backup = requiere contrallave
word-open = abierto
word-outlets = salidas
word-pace = ritmo
word-part = pieza
word-partner = conectado a
word-pitch = paso
word-pressure = presión
word-pressures = presiones
word-purpose = finalidad
word-range = rango
word-rated_flow = caudal nominal
word-rated_torque = par nominal
word-reach = alcance
word-regulated = regulado
word-resolution = resolución
word-running = en funcionamiento
word-say = mensaje
word-sealed = autosellante
word-seat_turns = vueltas hasta el asiento
word-seen = observación
word-setting = tarado
word-shape = forma
word-size = tamaño
word-speed = velocidad
word-spilled = aceite derramado
word-spread = dispersión
word-stiffness = rigidez
word-strength = fuerza
word-strip_torque = par de rotura de la rosca
word-stripped = rosca pasada
word-target = objetivo
word-time = duración
word-to = destino
word-torque = par de apriete
word-turns = vueltas
word-within = distancia

## What a technician has to pick up first

label-a =
    .plain = extremo A
label-b =
    .plain = extremo B
needed-caliper = un calibre
needed-graspable = el objeto que va a usar
needed-hammer = un martillo
needed-padlock = un candado
needed-tool = una herramienta
needed-wrench = una llave

## Fasteners and their tools

verb-attach = Acoplar
verb-detach = Desacoplar
verb-hand_tighten = Enroscar a mano
verb-hand_loosen = Desenroscar a mano
verb-slacken = Aflojar
verb-angle_tighten = Apretar por ángulo
thread-no_tool_size = no consta ninguna herramienta para este accionamiento en { $size }: indique head
thread-unknown_class = esta clase de resistencia es desconocida: escriba, por ejemplo, 8.8, 10.9 o A2-70, o indique rated_torque para { $size }
fastener-not_hex = { $self } tiene un accionamiento de tipo { $self_fastener_drive }, y { $tool } no encaja
fastener-no_number = no consta ningún tamaño de tipo { $drive } para esta rosca: indique number
hand_tool-wrong_drive = { $part } tiene un accionamiento de tipo { $value2 }, y { $self } no encaja
hand_tool-wrong_number = { $self } es del número { $self_hand_tool_number }, pero { $part } necesita el número { $value4 }
hand_tool-wrong_socket = { $self } necesita un vaso de tipo { $value2 } de { $part_head } para { $part }
hand_tool-wrong_bit = { $self } necesita una punta de tipo { $value2 } del número { $value3 } para { $part }
torque_setting-below_range = { $self } se ajusta de { $self_min_torque } a { $self_max_torque }
torque_setting-only_tightens = { $self } solo sirve para apretar a un par
socketed = { $bit } está en { $handle }
socketed-no_square = { $handle } no admite vasos
socketing = { $actor } acopla { $bit } en { $handle }
socketing-no_square = { $handle } no admite vasos
unsocketing = { $actor } desacopla { $bit }
unsocketing-not_socketed = { $bit } no está en ningún mango
spinning = { $actor } gira { $part } a mano { $value3 }
spinning-hand_tight = { $part } no entra más a mano
spinning-needs_tool = { $part } está a { $part_torque }, y hace falta una herramienta
slackening = { $actor } afloja { $part } con { $tool }
slackening-wrong_tool = { $tool } es de { $tool_size }, pero { $part } necesita { $part_head }
angling = { $actor } gira { $part } otros { $angle } con { $tool }
angling-wrong_tool = { $tool } es de { $tool_size }, pero { $part } necesita { $part_head }
angling-not_torqued = primero hay que apretar { $part } a su par

word-hex = hexagonal
word-socket-head = Allen
word-slot = plano
word-cross = de estrella
word-in = hacia dentro
word-out = hacia fuera
word-angle = ángulo
word-by = vueltas
needed-bit = un vaso o una punta
