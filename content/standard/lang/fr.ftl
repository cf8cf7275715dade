# The standard pack in French.
#
# An object arrives with its article ("le flexible"), and its gender is not known. So only a person follows "à", no
# object follows "de", and no adjective agrees with one.

## Verbs, as a menu has them

verb-answer = Répondre
verb-approach = S’approcher
verb-close = Fermer
verb-drive = Enfoncer
verb-fit = Monter
verb-give = Donner
verb-grasp = Prendre
verb-insert = Engager
verb-inspect = Inspecter
verb-lock = Cadenasser
verb-look = Regarder
verb-measure = Mesurer
verb-nail = Clouer
verb-open = Ouvrir
verb-pull = Arracher
verb-put = Poser
verb-read = Lire
verb-release = Lâcher
verb-remove = Déposer
verb-screw = Serrer
verb-steady = Tenir en contre-clé
verb-stop = Arrêter
verb-switch_off = Mettre à l’arrêt
verb-switch_on = Mettre en marche
verb-talk = Parler
verb-unlock = Décadenasser
verb-unscrew = Dévisser
verb-wait = Attendre
verb-walk = Aller

## Parts

label-right_hand = main droite
    .in-text = la main droite
label-left_hand = main gauche
    .in-text = la main gauche
label-legs = jambes
    .in-text = les jambes
label-ears = ouïe
    .in-text = l’ouïe
label-voice = voix
    .in-text = la voix
label-gaze = regard
    .in-text = le regard
label-port = orifice
    .in-text = l’orifice
label-p1 = orifice 1
    .in-text = l’orifice 1
label-p2 = orifice 2
    .in-text = l’orifice 2
label-p3 = orifice 3
    .in-text = l’orifice 3
label-p4 = orifice 4
    .in-text = l’orifice 4

## Hands and weight

holds = { $holder } tient { $item }
grasping = { $actor } prend { $item }
putting = { $actor } pose { $item } sur { $surface }
giving = { $actor } donne { $item } à { $receiver }
releasing = { $actor } lâche { $item }
hands_full = { $actor } a les mains prises : { $blockers }
holds-hands_full = { $holder } a les mains prises : { $blockers }
giving-hands_full = { $receiver } a les mains prises : { $blockers }
too_heavy = { $item } pèse { $item_weight_mass }, et { $actor } ne peut soulever que { $hand_strength }
holds-too_heavy = { $item } pèse { $item_weight_mass }, et { $holder } ne peut soulever que { $hand_strength }
giving-too_heavy = { $item } pèse { $item_weight_mass }, et { $receiver } ne peut soulever que { $hand_strength }
taken = { $item } n’est pas libre : { $blockers }
putting-carried = { $actor } porte { $surface }
not_graspable = on ne peut pas prendre { $part } en main
on = { $thing } est sur { $base }
lands = { $self } tombe sur { $self_carrier }
lands_on_ground = { $self } tombe par terre

## Walking

walking = { $actor } va vers { $goal }
approaching = { $actor } va vers { $goal }
going = { $actor } va jusqu’au point { $to }
no_path = { $actor } ne trouve pas où se placer pour atteindre { $goal }
going-no_path = { $actor } ne trouve aucun chemin jusqu’au point { $to }
carried = { $goal } se déplace avec { $actor }
off_the_ground = le point { $to } n’est pas au sol : l’axe vertical est Y

## Nailing

tacked = { $nail } tient par la pointe dans { $base }
nailed = { $nail } est à fond dans { $base }
nailing = { $actor } plante { $nail } dans { $base } avec { $hammer }
driving = { $actor } finit d’enfoncer { $nail } avec { $hammer }
pulling = { $actor } arrache { $nail } avec { $hammer }
blow = { $hammer } frappe { $nail }
blow-blow = un coup enfonce { $nail } à { $depth } sur { $nail_length }
home_already = { $nail } est déjà à fond
not_standing = { $nail } ne tient dans aucun support
not_in = { $nail } n’est dans aucun support

## Threads

engaged = { $part } est en prise sur { $hole }
screwed = un vissage unit { $part } et { $hole }
inserting = { $actor } engage { $part } sur { $hole }
withdrawing = { $actor } sépare { $part } et { $hole }
screwing = { $actor } serre { $part } à { $torque } avec { $tool }
unscrewing = { $actor } dévisse { $part } avec { $tool }
steadies = { $actor } tient { $part } en contre-clé avec { $tool }
inserting-built_in = { $part } fait corps avec { $part_owner }
still_screwed = il faut d’abord dévisser { $part } sur { $hole } (tours : { $part_turns }, couple : { $part_torque })
not_engaged = { $part } n’est en prise sur aucun filetage
fixed_half = { $part } ne bouge pas : intervenez sur { $joint_part }
same_gender = { $part } et { $hole } ont chacun un filetage { $value3 }
wrong_size = { $part } est en { $part_size }, mais { $hole } est en { $hole_size }
already_screwed = un vissage unit déjà { $part } et { $hole }
unscrewed = on a dévissé { $part }
unknown_size = le filetage { $size } est illisible : écrivez par exemple M16, M16x1.5, 1/2-13 UNC, 1/2 NPT ou G1/2, ou renseignez pitch, head et rated_torque
no_pitch = il manque le pas du filetage { $size }, comme dans M25x1.5 ou 1/2-13
wrong_pitch = le pas du filetage { $size } ne convient pas à son diamètre ou à sa série : corrigez-le, ou renseignez pitch, head et rated_torque
strips = le filetage foire sur { $self } : il ne supporte pas plus de { $strip_torque }
no_tool = { $actor } n’a aucun outil en main pour tourner { $part }
steadies-wrong_tool = { $tool } fait { $tool_size }, mais il faut { $part_head } pour { $part }
screwing-wrong_tool = { $tool } fait { $tool_size }, mais il faut { $part_head } pour { $part }
unscrewing-wrong_tool = { $tool } fait { $tool_size }, mais il faut { $part_head } pour { $part }
needs_backup = { $hole } tourne en même temps : il faut une contre-clé
tool_stopped = { $tool } ne tourne pas
tighter_already = { $part } est déjà à { $part_torque } : desserrez d’abord
stripped = le filetage est foiré sur { $value1 }
not_screwed = il n’y a rien à dévisser sur { $part }
too_tight = { $part } est à { $part_torque }, et { $tool } ne dépasse pas { $tool_max_torque }
steady_already = { $part } n’a pas besoin de contre-clé
word-an-outer = mâle
word-an-inner = femelle

## Assembly

seated = { $part } est en place sur { $seat }
fitting = { $actor } monte { $part } sur { $seat }
unseating = { $actor } dépose { $part }
covered = { $self } est derrière { $value2 }
wrong_shape = { $part } est du type « { $part_shape } », mais { $seat } attend le type « { $seat_accepts } »
bolted = { $value1 } retient encore { $value2 }
not_fitted = { $part } n’est en place nulle part

## Switches and padlocks

switching = { $actor } met { $switch } { $value3 }
word-on = en marche
word-off = à l’arrêt
already_on = { $switch } est déjà en marche
already_off = { $switch } est déjà à l’arrêt
still_on = { $self } est encore en marche
locks = { $fitter } a consigné { $hasp } avec { $padlock }
locking = { $actor } consigne { $hasp } avec { $padlock }
unlocking = { $actor } retire { $padlock } qui condamne { $hasp }
locked = { $self } est sous consignation, avec { $value2 }
not_your_lock = c’est { $lock_fitter } qui a posé { $padlock } : personne d’autre n’a le droit d’y toucher
not_locked = aucun cadenas ne condamne { $hasp }

## Hydraulics

coupled = un raccordement unit { $one } et { $other }
uncoupled = on a dévissé { $one }
network = l’huile relie { $members }
misbuilt = défaut de construction sur { $misbuilt } : il faut une capacité et une pression par chambre, et pour chaque passage une conductance, une entrée et une sortie qui désignent ses propres chambres
drips = { $self } fuit goutte à goutte
pours = { $self } fuit abondamment
stops_leaking = { $self } ne fuit plus, après avoir perdu { $spilled }
too_short = { $self_owner } ne mesure que { $self_owner_hose_length } et n’atteint pas { $hole }
tether = { $self } relie { $ends }
taut = { $self } manque de longueur : { $pulled } échappe des mains
word-opens = ouvre
word-closes = ferme
already_open = { $valve } est déjà en position ouverte
already_closed = { $valve } est déjà en position fermée
reading = { $actor } lit { $gauge }
reading-reading = { $gauge } indique { $value2 }
inspecting = { $actor } inspecte { $port }
wet = { $port } présente une fuite de { $port_leak }
dry = { $port } ne fuit pas

## Inspecting and measuring

doing_inspect = { $actor } inspecte { $thing }
inspect_notice = { $thing } : { $thing_inspectable_seen }
word-nothing-wrong = rien à signaler
doing_measure = { $actor } mesure { $thing } avec { $instrument }
measure_notice = { $thing } mesure { $thing_measurable_measured }

## Talking and looking

talking =
    { $value2 ->
        [talks] { $actor } parle à { $listener }
       *[says] { $actor } dit à { $listener }{ "\u00A0" }{ $value4 }
    }
cannot_hear = { $listener } ne peut pas écouter : { $blockers }
looking = { $actor } regarde { $sight }
own_part = { $actor } ne peut pas regarder une partie de son propre corps : { $sight }
deafens = { $source } assourdit { $ears_owner }
deafened = { $ears_owner } n’entend plus que du bruit
relieved = { $source } n’assourdit plus { $ears_owner }
quiet = { $source } ne s’entend plus

## Conduct

humanoid = { $self } a { $resources }
facing = { $actor } se tourne vers { $sight }
facing-carried = { $sight } se déplace avec { $actor }
gesturing = { $actor } fait un geste : { $sign }
nothing_there = il n’y a rien à regarder
no_waypoint = { $self } ne connaît aucun point de passage pour « { $purpose } »
nowhere = il n’y a ni but ni endroit où aller
cornered = { $self } n’a nulle part où aller

## Capacities

word-caliper = pied à coulisse
word-component = composant
word-covered = sous capot
word-ears = ouïe
word-gauge = manomètre
word-gaze = regard
word-graspable = objet à prendre
word-hammer = marteau
word-hand = main
word-hasp = point de consignation
word-hose = flexible
word-humanoid = humanoïde
word-hydraulic = hydraulique
word-inspectable = objet à inspecter
word-legs = jambes
word-measurable = objet à mesurer
word-nail = clou
word-nailable = support à clouer
word-noise = bruit
word-padlock = cadenas
word-physical = objet physique
word-port = orifice
word-pump = pompe
word-resource = ressource
word-seat = logement
word-source = source
word-surface = surface
word-switch = interrupteur
word-tank = réservoir
word-tether = liaison souple
word-thread = filetage
word-tool = outil
word-valve = vanne
word-vessel = récipient
word-voice = voix
word-waypoint = point de passage
word-weight = poids
word-wrench = clé

## Fields, parameters and roles

word-accepts = accepte
word-appeal = attrait
word-blow = enfoncement par coup
word-bolts = fixations
word-bore = diamètre intérieur
word-capacitances = capacités
word-chamber = chambre
word-depth = profondeur
word-drive = entraînement
word-external = mâle
word-finding = état réel
word-flow = débit
word-gap = jeu
word-hardness = dureté
word-head = cote sur plats
word-holder = porteur
word-hole = taraudage
word-inlets = entrées
word-joint = assemblage
word-leak = fuite
word-length = longueur
word-lifts = hauteurs de refoulement
word-loud = bruyant
word-mass = masse
word-mate = pièce en prise
word-max_torque = couple maximal
word-measured = valeur mesurée
word-needs_backup = contre-clé requise
word-open = ouvert
word-outlets = sorties
word-pace = allure
word-part = pièce
word-partner = raccordé à
word-pitch = pas
word-pressure = pression
word-pressures = pressions
word-purpose = usage
word-range = portée
word-rated_flow = débit nominal
word-rated_torque = couple nominal
word-reach = allonge
word-regulated = régulé
word-resolution = résolution
word-running = en fonctionnement
word-say = message
word-sealed = auto-obturant
word-seat_turns = tours jusqu’à l’appui
word-seen = constat
word-setting = tarage
word-shape = forme
word-size = taille
word-speed = vitesse
word-spilled = huile perdue
word-spread = étendue
word-stiffness = raideur
word-strength = force
word-strip_torque = couple d’arrachement
word-stripped = foiré
word-target = cible
word-time = durée
word-to = destination
word-torque = couple
word-turns = tours
word-within = distance

## What a technician has to pick up first

label-a =
    .plain = embout A
label-b =
    .plain = embout B
needed-caliper = un pied à coulisse
needed-graspable = l’objet à utiliser
needed-hammer = un marteau
needed-padlock = un cadenas
needed-tool = un outil
needed-wrench = une clé

## Fasteners and their tools

verb-attach = Emboîter
verb-detach = Déboîter
verb-hand_tighten = Visser à la main
verb-hand_loosen = Dévisser à la main
verb-slacken = Débloquer
verb-angle_tighten = Serrer à l’angle
thread-no_tool_size = aucun outil n’est prévu pour cette empreinte en { $size } : renseignez head
thread-unknown_class = cette classe de qualité est inconnue : écrivez par exemple 8.8, 10.9 ou A2-70, ou renseignez rated_torque pour { $size }
fastener-not_hex = { $self } a une empreinte de type { $self_fastener_drive }, et { $tool } ne convient pas
fastener-no_number = aucune taille de type { $drive } n’est prévue pour ce filetage : renseignez number
hand_tool-wrong_drive = { $part } a une empreinte de type { $value2 }, et { $self } ne convient pas
hand_tool-wrong_number = { $self } est de taille { $self_hand_tool_number }, mais il faut la taille { $value4 } pour { $part }
hand_tool-wrong_socket = pour { $part }, il faut une douille de type { $value2 } de { $part_head } sur { $self }
hand_tool-wrong_bit = pour { $part }, il faut un embout de type { $value2 } de taille { $value3 } sur { $self }
torque_setting-below_range = { $self } se règle de { $self_min_torque } à { $self_max_torque }
torque_setting-only_tightens = { $self } ne sert qu’à serrer au couple
socketed = { $bit } est sur { $handle }
socketed-no_square = { $handle } ne reçoit pas de douille
socketing = { $actor } emboîte { $bit } sur { $handle }
socketing-no_square = { $handle } ne reçoit pas de douille
unsocketing = { $actor } déboîte { $bit }
unsocketing-not_socketed = { $bit } n’est sur aucun manche
spinning = { $actor } tourne { $part } à la main, { $value3 }
spinning-hand_tight = { $part } ne va pas plus loin à la main
spinning-needs_tool = { $part } est à { $part_torque } : il faut un outil
slackening = { $actor } débloque { $part } avec { $tool }
slackening-wrong_tool = { $tool } fait { $tool_size }, mais il faut { $part_head } pour { $part }
angling = { $actor } tourne encore { $part } de { $angle } avec { $tool }
angling-wrong_tool = { $tool } fait { $tool_size }, mais il faut { $part_head } pour { $part }
angling-not_torqued = il faut d’abord serrer { $part } au couple

word-hex = six pans
word-socket-head = six pans creux
word-slot = fente
word-cross = cruciforme
word-in = pour visser
word-out = pour dévisser
word-angle = angle
word-by = tours
needed-bit = une douille ou un embout
