## An instructional film. The manual shares its warnings.

film-step = Étape { $number } sur { $count }
film-warning = Avertissement : { $text }
film-caution = Attention : { $text }
film-mistake = Erreur : { $action }
film-avoid = Ceci ne doit pas arriver. { $breach }
film-answer = Dans ce cas : { $answer }
film-yes = Oui
film-no = Non

## How a narrator says a unit that follows a number.

spoken-Nm = newtons-mètres
spoken-ft-lb = livres-pieds
spoken-mm = millimètres
spoken-psi = P S I
spoken-kg = kilogrammes
spoken-L = litres
spoken-V = volts
spoken-kohm = kiloohms

## The manual.

manual-kind = Instruction de travail
manual-contents = Sommaire
manual-one-step = Étape { $first }
manual-steps = Étapes { $first } à { $last }
manual-examples = Les images montrent un exemple. Vos relevés et vos constats peuvent différer : notez-les et suivez-les.
manual-safety = Sécurité
manual-tools = Outils
manual-parts = Pièces et matériel
manual-exploded = Vue éclatée : { $thing }
manual-number = Nº
manual-part = Pièce
manual-quantity = Qté
manual-procedure = Procédure
manual-any-order = L’ordre est libre.
manual-one-of = Suivez une seule de ces méthodes.
manual-way = Méthode { $number } sur { $count }
manual-optional = Ceci est facultatif.
manual-only-if = Seulement si : { $condition }
manual-until = Répétez jusqu’à obtenir : { $condition }
manual-times = Faites-le { $count } fois.
manual-repeat-step = Répétez l’étape { $first } pour chacun de ces points :
manual-repeat-steps = Répétez les étapes { $first } à { $last } pour chacun de ces points :
manual-and = et
manual-or = ou
manual-not = non
manual-role = Qui
manual-tool = Outil
manual-value = Valeur
manual-job-card = Fiche de travail
manual-equipment = Équipement ou numéro de série
manual-work-order = Ordre de travail
manual-step = Étape
manual-record = Relevé ou constat
manual-done = Fait
manual-if-it-applies = (le cas échéant)
manual-done-by = Effectué par
manual-checked-by = Vérifié par
manual-date = Date
manual-signature = Signature
