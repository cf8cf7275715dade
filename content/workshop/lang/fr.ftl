# What the workshop's scenarios share, in French. Steps are in the infinitive, and hints address the reader as "vous".

## People and the room

label-ana = Ana
label-ben = Ben
word-fitter = monteur
word-helper = aide-monteur
word-mechanic = mécanicien
word-technician = technicien
label-room = atelier
    .in-text = l’atelier
label-wall = mur
    .in-text = le mur
label-shelves = rayonnage
    .in-text = le rayonnage
label-oil-drum = fût d’huile
    .in-text = le fût d’huile
label-bench = établi
    .in-text = l’établi

## Tools and small parts

label-wrench = clé
    .in-text = la clé
label-spanner = clé à molette
    .in-text = la clé à molette
label-padlock = cadenas
    .in-text = le cadenas
label-hammer = marteau
    .in-text = le marteau
label-nail = clou
    .in-text = le clou
label-plank = planche
    .in-text = la planche
label-block = bloc taraudé
    .in-text = le bloc taraudé
label-plug = bouchon
    .in-text = le bouchon

## Hydraulic units and hoses

label-pump = pompe
    .in-text = la pompe
label-pump-outlet = refoulement de la pompe
    .in-text = le refoulement de la pompe
label-pump-tank-inlet = orifice de retour du réservoir
    .in-text = l’orifice de retour du réservoir
label-motor = moteur
    .in-text = le moteur
label-tank = réservoir
    .in-text = le réservoir
label-unit = banc d’essai
    .in-text = le banc d’essai
label-unit-inlet = entrée du banc
    .in-text = l’entrée du banc
label-unit-gauge = manomètre
    .in-text = le manomètre
label-unit-gauge-port = raccord du manomètre
    .in-text = le raccord du manomètre
label-unit-bleed = vanne de purge
    .in-text = la vanne de purge
label-unit-bleed-a = entrée de la vanne de purge
    .in-text = l’entrée de la vanne de purge
label-unit-bleed-b = sortie de la vanne de purge
    .in-text = la sortie de la vanne de purge
label-bottle = accumulateur
    .in-text = l’accumulateur
label-tap1 = prise de pression 1
    .in-text = la prise de pression 1
label-tap2 = prise de pression 2
    .in-text = la prise de pression 2
label-supply = flexible de pression
    .in-text = le flexible de pression
label-supply-a = embout A du flexible de pression
    .in-text = l’embout A du flexible de pression
label-supply-b = embout B du flexible de pression
    .in-text = l’embout B du flexible de pression
label-return = flexible de retour
    .in-text = le flexible de retour
label-return-a = embout A du flexible de retour
    .in-text = l’embout A du flexible de retour
label-return-b = embout B du flexible de retour
    .in-text = l’embout B du flexible de retour

## Locking out

procedure-lockout = Consigner { $machine }
step-lockout-shut_down = Arrêter { $machine }.
step-lockout-lock = Condamner son sectionneur avec votre cadenas personnel.
hint-lockout-lock = Personne ne doit pouvoir remettre en marche pendant votre intervention.
step-lockout-bleed = Ouvrir { $valve } et laisser chuter la pression.
hint-lockout-bleed = L’huile reste sous pression après l’arrêt de la pompe.
step-lockout-prove = Lire { $gauge } pour vérifier l’absence de pression.

## Connecting a hose

procedure-fitting = Raccorder { $end } sur { $port }
step-fitting-offer = Engager à la main { $end } sur { $port }.
step-fitting-hold = Tenir { $port } en contre-clé.
hint-fitting-hold = Sans contre-clé, le raccord tourne avec l’écrou.
step-fitting-tighten = Serrer { $end } à { $torque }.

## Wheel nuts

verb-slacken = Débloquer
verb-spin_on = Visser à la main
verb-spin_off = Dévisser à la main
doing_slacken = { $actor } débloque { $nut } avec { $tool }
doing_slacken-wrong_tool = { $tool } fait { $tool_size }, mais il faut { $nut_head } pour { $nut }
slack_already = { $nut } est déjà débloqué
doing_spin_on = { $actor } visse { $nut } à la main
seated_already = { $nut } est déjà en appui
doing_spin_off = { $actor } dévisse { $nut } à la main
off_already = { $nut } n’est pas vissé
too_tight_for_fingers = { $nut } est serré à { $nut_torque }

## The trailer

verb-apply = Serrer le frein
verb-let_off = Desserrer le frein
verb-pump = Pomper
verb-lower = Redescendre
doing_apply = { $actor } serre { $brake }
applied_already = { $brake } est déjà serré
doing_let_off = { $actor } desserre { $brake }
not_applied = { $brake } n’est pas serré
doing_pump = { $actor } actionne { $jack }
not_placed = { $jack } n’est pas sous la remorque
full_height = { $jack } est en bout de course
doing_lower = { $actor } redescend { $jack }
down_already = { $jack } est déjà en position basse
on_stand = la remorque reposerait sur sa chandelle
loaded = { $self } porte la remorque
too_low_down = la remorque n’est pas assez levée
both_hands = il faut les deux mains pour porter { $self }

## Types, shapes and fields

word-filter-element = élément filtrant
word-O-ring = joint torique
word-wheel = roue
word-chock = cale
word-jack = cric
word-stand = chandelle
word-filter_element = élément filtrant
word-o_ring = joint torique
word-wheel_nut = écrou de roue
word-wheel_stud = goujon de roue
word-parking_brake = frein de stationnement
word-raised_seat = emplacement sous levage
word-trailer = remorque
word-sound = en bon état
word-dirty = encrassement
word-across = goujon suivant en étoile
word-stroke = course
word-applied = serré
word-lift = levée
