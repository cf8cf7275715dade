# The standard pack in German.
# It is model-written, and has not been reviewed by a native speaker.
#
# An object arrives with no article, in the nominative ("alter Filter"), and its gender is not known. So it is quoted
# as a name, which needs no case, and no article, pronoun or adjective agrees with it. The reader is "Sie".

## Verbs, as a menu has them

verb-answer = Antworten
verb-approach = Herangehen
verb-close = Schließen
verb-drive = Einschlagen
verb-fit = Einbauen
verb-give = Übergeben
verb-grasp = Nehmen
verb-insert = Ansetzen
verb-inspect = Prüfen
verb-lock = Verriegeln
verb-look = Ansehen
verb-measure = Messen
verb-nail = Nageln
verb-open = Öffnen
verb-pull = Herausziehen
verb-put = Ablegen
verb-read = Ablesen
verb-release = Loslassen
verb-remove = Ausbauen
verb-screw = Festziehen
verb-steady = Gegenhalten
verb-stop = Anhalten
verb-switch_off = Ausschalten
verb-switch_on = Einschalten
verb-talk = Sprechen
verb-unlock = Entriegeln
verb-unscrew = Losschrauben
verb-wait = Warten
verb-walk = Hingehen

## Parts

label-right_hand = rechte Hand
label-left_hand = linke Hand
label-legs = Beine
label-ears = Gehör
label-voice = Stimme
label-gaze = Blick
label-port = Anschluss
label-p1 = Anschluss 1
label-p2 = Anschluss 2
label-p3 = Anschluss 3
label-p4 = Anschluss 4

## Hands and weight

holds = { $holder } hält „{ $item }“
grasping = { $actor } nimmt „{ $item }“
putting = { $actor } legt „{ $item }“ auf „{ $surface }“
giving = { $actor } übergibt „{ $item }“ an { $receiver }
releasing = { $actor } lässt „{ $item }“ los
hands_full = { $actor } hat keine Hand frei: { $blockers }
holds-hands_full = { $holder } hat keine Hand frei: { $blockers }
giving-hands_full = { $receiver } hat keine Hand frei: { $blockers }
too_heavy = „{ $item }“ wiegt { $item_weight_mass }, und { $actor } kann nur { $hand_strength } heben
holds-too_heavy = „{ $item }“ wiegt { $item_weight_mass }, und { $holder } kann nur { $hand_strength } heben
giving-too_heavy = „{ $item }“ wiegt { $item_weight_mass }, und { $receiver } kann nur { $hand_strength } heben
taken = „{ $item }“ ist nicht frei: { $blockers }
putting-carried = { $actor } trägt „{ $surface }“
not_graspable = „{ $part }“ lässt sich nicht in die Hand nehmen
on = „{ $thing }“ liegt auf „{ $base }“
lands = „{ $self }“ fällt auf „{ $self_carrier }“
lands_on_ground = „{ $self }“ fällt zu Boden

## Walking

walking = { $actor } geht zu „{ $goal }“
approaching = { $actor } geht zu „{ $goal }“
going = { $actor } geht zum Punkt { $to }
no_path = { $actor } findet keinen Standplatz in Reichweite von „{ $goal }“
going-no_path = { $actor } findet keinen Weg zum Punkt { $to }
carried = „{ $goal }“ bewegt sich mit { $actor }
off_the_ground = der Punkt { $to } liegt nicht auf dem Boden: Y zeigt nach oben

## Nailing

tacked = „{ $nail }“ steckt mit der Spitze in „{ $base }“
nailed = „{ $nail }“ ist ganz in „{ $base }“ eingeschlagen
nailing = { $actor } schlägt „{ $nail }“ mit „{ $hammer }“ in „{ $base }“
driving = { $actor } schlägt „{ $nail }“ mit „{ $hammer }“ ganz ein
pulling = { $actor } zieht „{ $nail }“ mit „{ $hammer }“ heraus
blow = „{ $hammer }“ trifft „{ $nail }“
blow-blow = ein Schlag treibt „{ $nail }“ auf { $depth } von { $nail_length } ein
home_already = „{ $nail }“ ist schon ganz eingeschlagen
not_standing = „{ $nail }“ ist nirgends angesetzt
not_in = „{ $nail }“ steckt nirgends

## Threads

engaged = „{ $part }“ ist an „{ $hole }“ angesetzt
screwed = „{ $part }“ ist mit „{ $hole }“ verschraubt
inserting = { $actor } setzt „{ $part }“ an „{ $hole }“ an
withdrawing = { $actor } nimmt „{ $part }“ von „{ $hole }“ ab
screwing = { $actor } zieht „{ $part }“ mit „{ $tool }“ auf { $torque } an
unscrewing = { $actor } löst „{ $part }“ mit „{ $tool }“
steadies = { $actor } hält an „{ $part }“ mit „{ $tool }“ gegen
inserting-built_in = „{ $part }“ ist fest in „{ $part_owner }“ eingebaut
still_screwed = „{ $part }“ ist noch mit „{ $hole }“ verschraubt (Umdrehungen: { $part_turns }, Drehmoment: { $part_torque })
not_engaged = „{ $part }“ sitzt in keinem Gewinde
fixed_half = „{ $part }“ sitzt fest: Arbeiten Sie an „{ $joint_part }“
same_gender = „{ $part }“ und „{ $hole }“ haben beide ein { $value3 }
wrong_size = „{ $part }“ hat das Gewinde { $part_size }, „{ $hole }“ aber { $hole_size }
already_screwed = „{ $part }“ ist schon mit „{ $hole }“ verschraubt
unscrewed = „{ $part }“ ist losgeschraubt
unknown_size = die Gewindegröße { $size } ist nicht lesbar: Schreiben Sie etwa M16, M16x1.5, 1/2-13 UNC, 1/2 NPT oder G1/2, oder setzen Sie pitch, head und rated_torque
no_pitch = der Gewindegröße { $size } fehlt die Steigung, wie in M25x1.5 oder 1/2-13
wrong_pitch = die Steigung des Gewindes { $size } passt nicht zu Durchmesser oder Reihe: Korrigieren Sie sie, oder setzen Sie pitch, head und rated_torque
strips = das Gewinde von „{ $self }“ reißt aus: Es hält höchstens { $strip_torque }
no_tool = { $actor } hat kein Werkzeug in der Hand, um „{ $part }“ zu drehen
steadies-wrong_tool = „{ $tool }“ hat die Schlüsselweite { $tool_size }, „{ $part }“ braucht aber { $part_head }
screwing-wrong_tool = „{ $tool }“ hat die Schlüsselweite { $tool_size }, „{ $part }“ braucht aber { $part_head }
unscrewing-wrong_tool = „{ $tool }“ hat die Schlüsselweite { $tool_size }, „{ $part }“ braucht aber { $part_head }
needs_backup = „{ $hole }“ dreht sich mit, wenn niemand mit einem zweiten Schlüssel gegenhält
tool_stopped = „{ $tool }“ dreht sich nicht
tighter_already = „{ $part }“ ist schon mit { $part_torque } angezogen: Lösen Sie die Verschraubung zuerst
stripped = das Gewinde von „{ $value1 }“ ist ausgerissen
not_screwed = „{ $part }“ ist nicht verschraubt
too_tight = „{ $part }“ ist mit { $part_torque } angezogen, und „{ $tool }“ schafft nur { $tool_max_torque }
steady_already = an „{ $part }“ muss nicht gegengehalten werden
word-an-outer = Außengewinde
word-an-inner = Innengewinde

## Assembly

seated = „{ $part }“ ist an „{ $seat }“ montiert
fitting = { $actor } montiert „{ $part }“ an „{ $seat }“
unseating = { $actor } baut „{ $part }“ aus
covered = „{ $self }“ liegt hinter „{ $value2 }“
wrong_shape = „{ $part }“ ist vom Typ „{ $part_shape }“, „{ $seat }“ braucht aber den Typ „{ $seat_accepts }“
bolted = „{ $value1 }“ ist noch an „{ $value2 }“ befestigt
not_fitted = „{ $part }“ ist nirgends eingebaut

## Switches and padlocks

switching = { $actor } schaltet „{ $switch }“ { $value3 }
word-on = ein
word-off = aus
already_on = „{ $switch }“ ist schon eingeschaltet
already_off = „{ $switch }“ ist schon ausgeschaltet
still_on = „{ $self }“ ist noch eingeschaltet
locks = { $fitter } hat „{ $hasp }“ mit „{ $padlock }“ verriegelt
locking = { $actor } verriegelt „{ $hasp }“ mit „{ $padlock }“
unlocking = { $actor } nimmt „{ $padlock }“ von „{ $hasp }“ ab
locked = „{ $self }“ ist mit „{ $value2 }“ gegen Wiedereinschalten gesichert
not_your_lock = { $lock_fitter } hat „{ $padlock }“ angebracht, und niemand sonst darf die Verriegelung entfernen
not_locked = „{ $hasp }“ ist nicht verriegelt

## Hydraulics

coupled = „{ $one }“ ist mit „{ $other }“ gekuppelt
uncoupled = „{ $one }“ ist losgeschraubt
network = Öl verbindet { $members }
misbuilt = „{ $misbuilt }“ ist falsch aufgebaut: Jede Kammer braucht eine Kapazität und einen Druck, jeder Durchgang einen Leitwert, einen Einlass und einen Auslass, die eigene Kammern nennen
drips = aus „{ $self }“ tropft Öl
pours = aus „{ $self }“ strömt Öl
stops_leaking = „{ $self }“ leckt nicht mehr; ausgetreten: { $spilled }
too_short = „{ $self_owner }“ ist nur { $self_owner_hose_length } lang und reicht nicht bis „{ $hole }“
tether = „{ $self }“ verbindet { $ends }
taut = „{ $self }“ ist zu kurz: „{ $pulled }“ wird aus der Hand gezogen
valving = { $actor } { $value2 } „{ $valve }“
word-opens = öffnet
word-closes = schließt
already_open = „{ $valve }“ ist schon geöffnet
already_closed = „{ $valve }“ ist schon geschlossen
reading = { $actor } liest „{ $gauge }“ ab
reading-reading = „{ $gauge }“ zeigt { $value2 }
inspecting = { $actor } prüft „{ $port }“
wet = „{ $port }“ ist undicht: { $port_leak }
dry = „{ $port }“ ist dicht

## Inspecting and measuring

doing_inspect = { $actor } prüft „{ $thing }“
inspect_notice = { $thing }: { $thing_inspectable_seen }
word-nothing-wrong = ohne Befund
doing_measure = { $actor } misst „{ $thing }“ mit „{ $instrument }“
measure_notice = „{ $thing }“ misst { $thing_measurable_measured }

## Talking and looking

talking =
    { $value2 ->
        [talks] { $actor } spricht mit { $listener }
       *[says] { $actor } sagt zu { $listener }{ $value4 }
    }
cannot_hear = { $listener } kann nicht zuhören: { $blockers }
looking = { $actor } sieht „{ $sight }“ an
own_part = „{ $sight }“ ist ein Teil von { $actor }
deafens = der Lärm von „{ $source }“ übertönt für { $ears_owner } alles
deafened = { $ears_owner } hört ohnehin nur Lärm
relieved = { $ears_owner } hört den Lärm von „{ $source }“ nicht mehr
quiet = „{ $source }“ ist außer Hörweite

## Conduct

humanoid = { $self } hat { $resources }
facing = { $actor } dreht sich zu „{ $sight }“
facing-carried = „{ $sight }“ bewegt sich mit { $actor }
gesturing = { $actor } macht eine Geste: { $sign }
nothing_there = dort gibt es nichts zu sehen
no_waypoint = { $self } kennt keinen Wegpunkt für „{ $purpose }“
nowhere = es gibt weder ein Ziel noch einen Ort
cornered = { $self } kann nirgendwohin ausweichen

## Capacities

word-caliper = Messschieber
word-component = Bauteil
word-covered = abgedeckt
word-ears = Gehör
word-gauge = Manometer
word-gaze = Blick
word-graspable = greifbarer Gegenstand
word-hammer = Hammer
word-hand = Hand
word-hasp = Verriegelungspunkt
word-hose = Schlauch
word-humanoid = Humanoid
word-hydraulic = Hydraulik
word-inspectable = Prüfobjekt
word-legs = Beine
word-measurable = Messobjekt
word-nail = Nagel
word-nailable = Nagelgrund
word-noise = Lärm
word-padlock = Vorhängeschloss
word-physical = physisches Objekt
word-port = Anschluss
word-pump = Pumpe
word-resource = Ressource
word-seat = Sitz
word-source = Quelle
word-surface = Ablagefläche
word-switch = Schalter
word-tank = Tank
word-tether = flexible Verbindung
word-thread = Gewinde
word-tool = Werkzeug
word-valve = Ventil
word-vessel = Behälter
word-voice = Stimme
word-waypoint = Wegpunkt
word-weight = Gewicht
word-wrench = Schraubenschlüssel

## Fields, parameters and roles

word-accepts = nimmt auf
word-appeal = Anziehung
word-blow = Eintrieb je Schlag
word-bolts = Befestigungen
word-bore = Innendurchmesser
word-capacitances = Kapazitäten
word-chamber = Kammer
word-depth = Tiefe
word-drive = Antrieb
word-external = Außengewinde
word-finding = tatsächlicher Zustand
word-flow = Volumenstrom
word-gap = Spiel
word-hardness = Härte
word-head = Schlüsselweite
word-holder = Träger
word-hole = Gewindebohrung
word-inlets = Einlässe
word-joint = Verbindung
word-leak = Leckage
word-length = Länge
word-lifts = Förderhöhen
word-loud = laut
word-mass = Masse
word-mate = Gegenstück
word-max_torque = maximales Drehmoment
word-measured = Messwert
word-needs_backup = Gegenhalten nötig
word-open = offen
word-outlets = Auslässe
word-pace = Tempo
word-part = Teil
word-partner = verbunden mit
word-pitch = Steigung
word-pressure = Druck
word-pressures = Drücke
word-purpose = Zweck
word-range = Bereich
word-rated_flow = Nennvolumenstrom
word-rated_torque = Nenndrehmoment
word-reach = Reichweite
word-regulated = geregelt
word-resolution = Auflösung
word-running = in Betrieb
word-say = Mitteilung
word-sealed = selbstdichtend
word-seat_turns = Umdrehungen bis zur Anlage
word-seen = Befund
word-setting = Einstellwert
word-shape = Form
word-size = Größe
word-speed = Geschwindigkeit
word-spilled = ausgetretenes Öl
word-spread = Streuung
word-stiffness = Steifigkeit
word-strength = Kraft
word-strip_torque = Überdrehmoment
word-stripped = ausgerissen
word-target = Ziel
word-time = Dauer
word-to = Zielort
word-torque = Drehmoment
word-turns = Umdrehungen
word-within = Abstand

## What a technician has to pick up first

label-a =
    .plain = Ende A
label-b =
    .plain = Ende B
needed-caliper = einen Messschieber
needed-graspable = den benötigten Gegenstand
needed-hammer = einen Hammer
needed-padlock = ein Vorhängeschloss
needed-tool = ein Werkzeug
needed-wrench = einen Schraubenschlüssel

## Fasteners and their tools

verb-attach = Aufstecken
verb-detach = Abziehen
verb-hand_tighten = Von Hand eindrehen
verb-hand_loosen = Von Hand ausdrehen
verb-slacken = Lockern
verb-angle_tighten = Weiterdrehen
thread-no_tool_size = für diesen Antrieb ist bei { $size } kein Werkzeug hinterlegt: Geben Sie head an
thread-unknown_class = diese Festigkeitsklasse ist unbekannt: Schreiben Sie etwa 8.8, 10.9 oder A2-70, oder geben Sie rated_torque für { $size } an
fastener-not_hex = „{ $self }“ hat den Antrieb { $self_fastener_drive }, und „{ $tool }“ passt nicht
fastener-no_number = für dieses Gewinde ist keine Größe des Antriebs { $drive } hinterlegt: Geben Sie number an
hand_tool-wrong_drive = „{ $part }“ hat den Antrieb { $value2 }, und „{ $self }“ passt nicht
hand_tool-wrong_number = „{ $self }“ hat die Größe { $self_hand_tool_number }, „{ $part }“ braucht aber die Größe { $value4 }
hand_tool-wrong_socket = „{ $self }“ braucht für „{ $part }“ einen Einsatz { $value2 } mit { $part_head }
hand_tool-wrong_bit = „{ $self }“ braucht für „{ $part }“ einen Einsatz { $value2 } der Größe { $value3 }
torque_setting-below_range = „{ $self }“ lässt sich von { $self_min_torque } bis { $self_max_torque } einstellen
torque_setting-only_tightens = „{ $self }“ dient nur zum Anziehen mit Drehmoment
socketed = „{ $bit }“ steckt auf „{ $handle }“
socketed-no_square = „{ $handle }“ nimmt keinen Einsatz auf
socketing = { $actor } steckt „{ $bit }“ auf „{ $handle }“
socketing-no_square = „{ $handle }“ nimmt keinen Einsatz auf
unsocketing = { $actor } zieht „{ $bit }“ vom Griff ab
unsocketing-not_socketed = „{ $bit }“ steckt auf keinem Griff
spinning = { $actor } dreht „{ $part }“ von Hand { $value3 }
spinning-hand_tight = „{ $part }“ ist schon handfest
spinning-needs_tool = „{ $part }“ ist mit { $part_torque } angezogen und braucht ein Werkzeug
slackening = { $actor } lockert „{ $part }“ mit „{ $tool }“
slackening-wrong_tool = „{ $tool }“ hat die Schlüsselweite { $tool_size }, „{ $part }“ braucht aber { $part_head }
angling = { $actor } dreht „{ $part }“ mit „{ $tool }“ um { $angle } weiter
angling-wrong_tool = „{ $tool }“ hat die Schlüsselweite { $tool_size }, „{ $part }“ braucht aber { $part_head }
angling-not_torqued = „{ $part }“ muss zuerst mit Drehmoment angezogen werden

word-hex = Sechskant
word-socket-head = Innensechskant
word-slot = Schlitz
word-cross = Kreuzschlitz
word-in = hinein
word-out = heraus
word-angle = Winkel
word-by = Umdrehungen
needed-bit = einen Einsatz
