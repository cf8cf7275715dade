title = Trouver pourquoi une machine est lente
about = L’opérateur signale que la machine est lente et manque de force. Quand elle est en bon état, les deux manomètres indiquent environ 160 bar en charge, et la pompe tient 200 bar vanne fermée. Trouvez la panne à l’aide des manomètres. La panne change selon la graine du tirage. Ceci est une illustration, pas une instruction de maintenance.

label-bench = caisse
    .in-text = la caisse
label-rig = banc d’essai
    .in-text = le banc d’essai
label-rig-inlet = entrée du banc
    .in-text = l’entrée du banc
label-rig-before = manomètre amont
    .in-text = le manomètre amont
label-rig-after = manomètre aval
    .in-text = le manomètre aval
label-rig-gallery = collecteur
    .in-text = le collecteur
label-rig-filter = filtre
    .in-text = le filtre
label-rig-filter-a = entrée du filtre
    .in-text = l’entrée du filtre
label-rig-filter-b = sortie du filtre
    .in-text = la sortie du filtre
label-rig-load = vanne de charge
    .in-text = la vanne de charge
label-rig-load-a = entrée de la vanne de charge
    .in-text = l’entrée de la vanne de charge
label-rig-load-b = sortie de la vanne de charge
    .in-text = la sortie de la vanne de charge

step-start = Démarrer la pompe et la laisser se stabiliser.
step-readings = Mesurer en charge
step-before = Lire le manomètre amont, vanne de charge ouverte.
step-after = Lire le manomètre aval, vanne de charge ouverte.
step-drop = Quelle est la perte de charge dans le filtre ?
hint-drop = Faites la différence entre les deux relevés, et précisez l’unité.
step-dead_head = Essayer la pompe vanne fermée
step-close = Fermer la vanne de charge.
step-peak = Relire le manomètre amont.
step-reopen = Rouvrir la vanne de charge avant que l’huile ne chauffe.
step-verdict = Quelle est la cause de la panne ?
hint-verdict = Une pompe usée atteint encore sa pression à débit nul. Un limiteur de pression qui s’ouvre trop tôt l’en empêche.
choice-verdict-filter = Le filtre est colmaté
choice-verdict-pump = La pompe est usée
choice-verdict-relief = Le limiteur de pression s’ouvre trop tôt
step-make_safe = Mettre en sécurité pour la réparation
step-stop = Arrêter la pompe.
step-lock = Cadenasser son sectionneur.

rule-loose = Un raccord de flexible était desserré alors que la pompe tournait.
rule-warning-loose = Tous les raccords de flexible doivent être serrés tant que la pompe tourne.

plot-1 = En amont du filtre
plot-2 = En aval du filtre

fault-filter = Filtre colmaté
fault-pump = Pompe usée
fault-relief = Le limiteur de pression s’ouvre trop tôt
