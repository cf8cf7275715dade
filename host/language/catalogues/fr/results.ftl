## The debrief

report-title = Bilan
report-unfinished = Cet enregistrement n’a pas de fin : l’exercice a été interrompu, ou il est encore en cours.
report-trainee = Stagiaire
report-role = Rôle
report-mode = Mode
report-date = Début
report-duration = Durée
report-left-at = Première étape non réalisée : { $step }
report-steps = Étapes
report-step = Étape
report-took = Temps passé
report-mistakes = Erreurs
report-hints = Indices
report-none = Néant.
report-blocked = action bloquée
report-undone = annulation par retour en arrière
report-doing = Action : { $action }
report-during = Étape : { $step }
report-followed = Conséquences :
report-plots = Mesures
report-score = Note
report-count = Nombre
report-each = Par unité
report-total = Total
report-log = Déroulement complet
state-done = Réalisée
state-open = Non terminée
state-waiting = Non atteinte
state-skipped = Omise
report-line-failed = Cette commande a échoué : { $command }
report-team = Toute l’équipe
report-left-team = A quitté l’équipe à { $time }. La suite n’entre pas dans son résultat.
report-counts-as = compte pour { $count } indices
report-undone-count = { $count ->
        [1] dont 1 annulée
       *[other] dont { $count } annulées
    }
report-damaged = { $count ->
        [1] La ligne { $lines } de cet enregistrement est endommagée et a été ignorée.
       *[other] { $count } lignes de cet enregistrement sont endommagées et ont été ignorées : { $lines }.
    } Il peut manquer à cette page des étapes, des erreurs et des indices.
report-last-readable = Une ligne endommagée a pu modifier le résultat. La dernière note lisible est de { $share }, à { $time }.
outcome-interrupted = Procédure interrompue par l’erreur d’un partenaire : ni réussite ni échec
outcome-demonstrated = Démonstration : sans note
outcome-unknown = Le résultat est inconnu

## The results on the trainer's page. It fills in the values itself, so these cannot choose a plural.

class-interrupted = Interrompu
class-demonstrated = Démonstration
class-unknown = Résultat inconnu
class-shared = toute l’équipe
class-results-erred = Stagiaires ayant fait une erreur
class-results-outcome = Résultat
class-results-debrief-of = Bilan de { $name }
class-results-unknown = Hors de ces totaux, car l’enregistrement est absent ou endommagé : { $name }.
