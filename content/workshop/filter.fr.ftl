title = Remplacer un filtre pression
about = Le circuit fonctionne à 3 675 psi, et sa pression doit être nulle avant toute ouverture. Consignez-le, remplacez l’élément filtrant et son joint, puis faites un essai. Ceci est une illustration, pas une instruction de maintenance.

label-unit = banc de filtration
    .in-text = le banc de filtration
label-unit-bracket = support du filtre
    .in-text = le support du filtre
label-unit-shelf = tablette
    .in-text = la tablette
label-unit-spigot = embout de centrage
    .in-text = l’embout de centrage
label-unit-groove = gorge du joint
    .in-text = la gorge du joint
label-unit-head = tête du filtre
    .in-text = la tête du filtre
label-bowl = cuve du filtre
    .in-text = la cuve du filtre
label-old_element = élément usagé
    .in-text = l’élément usagé
label-old_seal = joint torique usagé
    .in-text = le joint torique usagé
label-wrench = clé de 32
    .in-text = la clé de 32
label-small_wrench = clé de 24
    .in-text = la clé de 24
label-pan = bac de vidange
    .in-text = le bac de vidange
label-element_a = élément de rechange A
    .in-text = l’élément de rechange A
label-element_b = élément de rechange B
    .in-text = l’élément de rechange B
label-element_c = élément de rechange C
    .in-text = l’élément de rechange C
label-seal_a = joint torique de rechange A
    .in-text = le joint torique de rechange A
label-seal_b = joint torique de rechange B
    .in-text = le joint torique de rechange B

# What an inspection finds.
word-dark-with-sludge--but-no-metal-in-the-pleats = noirci par les boues, mais sans limaille dans les plis
word-flattened-and-hard = aplati et durci
word-it-is-cut = il est coupé
word-its-pleats-are-crushed = ses plis sont écrasés

step-open_up = Ouvrir le filtre
step-pan = Placer le bac de vidange sous le filtre.
step-unscrew = Dévisser la cuve et la déposer.
hint-unscrew = La tête tourne avec la cuve si vous ne la tenez pas en contre-clé.
step-take_out = Déposer l’élément usagé.
step-examine = Rechercher de la limaille dans l’élément usagé.
hint-examine = De la limaille indiquerait que la pompe se dégrade.
step-renew = Remplacer les pièces
step-element = Monter un élément en bon état.
hint-element = L’un des éléments de rechange est abîmé.
step-seal = Remplacer le joint torique.
hint-seal = On ne remonte jamais un joint usagé.
step-close_up = Reposer la cuve et la serrer à 40 Nm.
step-restore = Remettre en service
step-shut_valve = Fermer la vanne de purge.
step-unlock = Retirer votre cadenas.
step-start = Démarrer la pompe et laisser monter la pression.
step-read = Lire le manomètre.
step-leaks = Contrôler l’étanchéité de la tête du filtre.

rule-lockout = Le filtre était ouvert alors que la pompe n’était pas consignée.
rule-warning-lockout = La pompe doit rester consignée tant que le filtre est ouvert.
rule-pressure = Le filtre a été ouvert sous pression.
rule-warning-pressure = Le filtre ne doit jamais être ouvert sous pression.
rule-hoses = Un raccord de flexible était desserré sous pression.
rule-warning-hoses = Tous les raccords de flexible doivent être serrés avant la mise en pression.
rule-spill = Le filtre s’est vidé sans bac en dessous.
rule-warning-spill = De l’huile s’écoule du filtre ouvert : laissez le bac en dessous.

plot-1 = Pression du circuit
plot-2 = Huile perdue au filtre

fault-bad_seal = Le joint de rechange A est entaillé
fault-bad_element = L’élément de rechange B est endommagé
