# The host's own words and the engine's refusals, in French.
#
# An object arrives with its article ("le flexible"), and its gender is not known. So no object follows "de", "à" or
# "que", and no adjective agrees with one. The space before a colon or inside guillemets is a no-break space.

## Values

decimal-mark = ,
percent = { $number } %
hidden = (valeur masquée)
none = aucun
true = oui
false = non
list = { $first } et { $last }
list-more =
    { $count ->
        [one] { $first } et un autre
       *[other] { $first } et { $count } autres
    }
part-of = { $part } ({ $owner })

## The timeline

cannot = { $actor } ne peut pas faire « { $request } » : { $reason }
no-longer = terminé : { $what }
broken-off = interrompu : { $what } ({ $reason })
went-back = retour en arrière de { $time }
went-back-to-limit = retour en arrière de { $time } : l’historique ne remonte pas plus loin
not-your-actor = vous jouez { $actor } et ne pouvez commander personne d’autre
only-watch = c’est une démonstration : il n’y a rien à commander
only-replay = C’est un enregistrement : il ne peut pas être modifié.
no-help = en évaluation, il n’y a ni aide ni retour en arrière

## The tutor

mode-demonstrate = Démonstration
mode-guide = Guidé
mode-practise = Entraînement
mode-assess = Évaluation
alternative = au choix
optional = facultatif
undone = à refaire : { $step }
mistake = ERREUR ({ $kind }) : { $reason }
breach = Cela enfreint aussi cette règle : { $reason }
out-of-sight = `{ $expression }` ne se voit pas à l’œil nu : inspectez, mesurez ou lisez un instrument
move = { $verb } : { $objects }
turn-of = Pour { $actor } : { $step }
on-your-own = Réalisez l’intervention sans aide.
hint-finished = Il ne reste rien à faire.
hint-busy = Attendez la fin de l’action en cours.
hint-object = Regardez { $object }.
hint-again = Cette étape est à refaire avant de continuer : { $step }
hint-other = { $actor } doit maintenant intervenir, pour cette étape : { $step }
stuck = Il n’est plus possible de réaliser cette étape : { $step }
undecided = Aucun moyen de réaliser cette étape n’a encore été trouvé : { $step }
damaged = Matériel endommagé : { $objects }.
obstacle = Ce qui bloque : { $reason }.
outcome-passed = Procédure terminée : réussie
outcome-below = Procédure terminée : note insuffisante
outcome-failed = Échec de la procédure
outcome-incomplete = Procédure inachevée
score = Note : { $share }
score-rule = La note est la part des étapes réalisées, moins les pénalités suivantes. En cas d’échec, elle est de zéro.
score-pass = Le seuil de réussite est de { $share }.
score-steps = Étapes réalisées
charge-order = ordre des étapes
charge-part = pièce
charge-tool = outil
charge-value = valeur
charge-time = temps
charge-minor = sécurité, mineure
charge-serious = sécurité, grave
charge-critical = sécurité, critique
charge-hint = indice
charge-rewind = retour en arrière

## Plain words

plain-part-of = { $part } ({ $owner })
plain-hidden = une valeur inconnue
plain-mistake = Erreur ({ $kind }) : { $reason }
plain-not_applicable = ce n’est pas possible avec { $object }
plain-same_object = { $object } ne peut pas servir des deux côtés
plain-not_held = prenez d’abord { $object }
plain-nothing_held = prenez d’abord { $interface }
plain-no_resource = { $owner } ne peut pas faire cela
plain-too_few = { $owner } ne peut pas faire cela sans aide
plain-unfilled = il manque quelque chose pour cela
plain-crowded = on ne peut plus rien assembler avec { $object }
plain-missing_parameter = à vous de régler : { $parameter }
plain-bad_parameter = cette valeur ne convient pas
plain-cannot_evaluate = ce n’est pas possible pour l’instant
plain-suspended = la simulation s’est arrêtée pour { $object } : prévenez votre formateur
plain-plugin_fault = une partie de la simulation s’est arrêtée : prévenez votre formateur
plain-in_event = { $object } n’est pas disponible
plain-hidden_field = ce n’est pas possible pour l’instant
plain-no_means = rien ici ne permet d’y parvenir
plain-no_targets = ce n’est pas possible ici
needed-other = ce qu’il faut pour cela
# This follows the word for a point, in place of its coordinates.
chosen-spot = choisi

## The window

ui-play-as = Jouer
ui-camera = Caméra
ui-orbit = Orbite
ui-follow = Suivi
ui-first-person = Vue subjective
ui-film = Film
ui-views = Vues
ui-show = Afficher
ui-work = Travail
ui-overview = Ensemble
ui-inside = Intérieur
ui-whole = Assemblé
ui-exploded = { $thing }, vue éclatée
ui-in-section = { $thing }, en coupe
ui-section-depth = Profondeur
ui-names = Noms
ui-relations = Relations
ui-procedure = Procédure
ui-edit = Modifier
ui-watch = Voir la démonstration
ui-watch-anyway = Oui : recommencer et perdre ce que j’ai fait
ui-help = Aide
ui-play = Lecture
ui-pause = Pause
ui-key-space = Espace
ui-tick-back = Reculer d’un pas
ui-tick-on = Avancer d’un pas
ui-past = Vous êtes dans le passé. Lancez la lecture pour le revoir, ou agissez pour continuer autrement à partir d’ici.
ui-first-advice = Cliquez sur un objet pour voir comment { $actor } peut s’en servir, ou sur le sol pour vous y rendre.
ui-you-play = Vous jouez { $actor }. Cliquez sur un objet ou sur le sol.
ui-log-empty = Tout ce qui se passe s’inscrit ici.
ui-go-back = Revenir à cet instant
ui-prompt = Une ligne de script, par exemple : offers { $actor }
ui-things = Objets
ui-parts = Pièces
ui-stop = Arrêter
ui-back = Retour
ui-suspended = en suspens après une erreur
ui-plot = Tracer la courbe dans le temps
ui-plotted = { $thing }, temps en secondes
ui-free = libre
ui-busy = en action
ui-busy-with = en action : { $thing }
ui-holding = tient un objet
ui-holding-with = tient : { $thing }
ui-one-of = { $count } au choix
ui-not-now = Impossible pour l’instant
ui-stops-first = { $actor } s’arrête d’abord
ui-zoom-to = Zoomer dessus
ui-hint = Indice
ui-thinking = Recherche en cours…
ui-back-to-step = Revenir au début de cette étape
ui-scoring = Barème
ui-your-answer = Votre réponse, puis Entrée
ui-help-thing = Clic sur un objet
    Voir les actions possibles
ui-help-floor = Clic sur le sol
    S’y rendre
ui-help-number = Clic sur un nombre bleu
    Tracer sa courbe dans le temps
ui-help-drag = Glisser
    Regarder autour de soi
ui-help-right-drag = Glisser, bouton droit
    Déplacer la vue latéralement
ui-help-wheel = Molette
    Zoomer
ui-help-zoom = F
    Zoomer sur l’objet sélectionné
ui-help-home = Début
    Revenir à la vue de départ
ui-help-work =
    W
    Laisser la caméra suivre le travail
ui-help-camera = C
    Caméra suivante
ui-help-actor = N
    Personnage suivant
ui-help-hint = H
    Un indice
ui-help-trees = T
    Les arbres du personnage sélectionné
ui-help-pause = Espace
    Pause
ui-help-tick = Gauche, Droite
    Reculer ou avancer d’un pas
ui-help-line = Entrée
    Saisir une ligne de script
ui-help-close = Échap
    Fermer le menu, puis désélectionner

## The engine's reasons

not_an_actor = { $actor } ne peut pas agir
unknown_verb = le verbe « { $verb } » n’est défini nulle part
wrong_targets = écrivez plutôt : { $usage }
not_applicable = { $object } ne convient pas : il lui manque la capacité « { $interface } »
same_object = { $object } ne peut pas tenir deux rôles à la fois
gone = { $object } n’existe plus
not_held = { $holder } ne tient pas { $object }
nothing_held = { $holder } n’a pas en main ce qu’il faut : { $interface }
no_resource = { $owner } n’a pas la ressource nécessaire : { $interface }
too_few = { $owner } n’a pas assez de ressources « { $interface } » : il en faut une de plus
unfilled = rien ne peut tenir le rôle « { $role } »
busy = { $object } n’est pas disponible : { $blockers }
in_use = { $object } sert déjà : { $blockers }
built_in = { $object } fait corps avec { $owner }
carries = { $object } porte { $carrier } : l’inverse est donc impossible
crowded = { $object } participe à trop de relations
unknown_parameter = le verbe « { $verb } » n’a pas de paramètre « { $parameter } »
missing_parameter = donnez une valeur au paramètre « { $parameter } »
bad_parameter = { $problem }
too_low = le paramètre « { $parameter } » doit valoir au moins { $limit }, et non { $value }
too_high = le paramètre « { $parameter } » doit valoir au plus { $limit }, et non { $value }
out_of_reach = { $actor } ne peut pas atteindre { $object }
cannot_evaluate = impossible de calculer `{ $expression }` : { $problem }
suspended = la capacité « { $capacity } » est suspendue pour { $object }, après une erreur du plugin { $plugin }
plugin_fault = le plugin { $plugin } a échoué : { $cause }
ended = ce n’est plus le cas : { $relation }
on_the_way = { $relation } (en chemin)
bad_value = valeur incorrecte pour { $object } : { $problem }
displaced = { $relation }
stopped = { $actor } s’arrête
edited = les fichiers ont été modifiés
called_off = { $problem }
in_event = { $object } participe déjà à l’événement { $event }
no_cast = personne ne tient le rôle « { $parameter } »
hidden_field = cela dépend d’une valeur masquée
no_means = personne ici n’a le moyen d’obtenir `{ $goal }`
no_effect = { $attempt }, mais cela ne donne pas le résultat voulu
no_targets = « { $verb } » ne s’applique pas à ce que cette étape désigne
would_break = cela enfreindrait une règle : { $rule }
answered = { $actor } répond : { $answer }
endless = cela ne se termine jamais
wrong_order = ce travail sur { $object } ne vient pas maintenant : l’étape est « { $step } »
wrong_place = { $part } ne va pas sur { $place } : l’étape est « { $step } »
wrong_role = c’est { $actor } qui doit s’en charger
wrong_tool = { $tool } n’est pas le bon outil pour cette étape
wrong_value = { $parameter } { $value } ne convient pas pour cette étape, qui demande { $wanted }
other_value = une autre valeur
wrong_answer = « { $answer } » n’est pas la bonne réponse
no_question = aucune question n’attend de réponse
no_choice = « { $answer } » ne figure pas parmi les réponses proposées : { $choices }
late = cette étape a pris plus de { $limit }
out_of_time = l’intervention a pris plus de { $limit }
no_more_tries = il ne reste plus d’essai pour cette question
