## Results on their way to a record store or an LMS

delivery-unavailable = { $endpoint } ne peut pas recevoir de traces pour le moment ({ $answer }). Storm continue d’essayer.
delivery-not-a-store = { $endpoint } ne répond pas comme un entrepôt de traces ({ $answer }). Vérifiez --lrs : les traces sont conservées, et partiront une fois l’adresse corrigée.
delivery-denied = { $endpoint } refuse les identifiants du serveur ({ $answer }). Vérifiez STORM_LRS_AUTH : les traces sont conservées, et partiront une fois les identifiants corrigés.
delivery-lapsed = { $endpoint } refuse le jeton de ce lancement ({ $answer }). Les résultats sont conservés, et partiront quand l’apprenant relancera le cours.
delivery-refused = { $endpoint } a refusé une trace ({ $answer }). Elle est mise de côté, et renvoyée de temps en temps.
delivery-refused-in-session = { $endpoint } a refusé une trace ({ $answer }). Elle est mise de côté, et sera renvoyée au prochain lancement de l’apprenant.
delivery-in-doubt = Un envoi précédent est resté sans réponse : elle y est peut-être déjà.
delivery-no-lrs = Le serveur a été démarré sans --lrs.
delivery-at-end = Cet échec date d’un lancement précédent. Il partira à la fin du lancement en cours, pour ne pas prendre la place d’une réussite.
delivery-one-verdict = Une plateforme ne prend qu’un résultat par lancement. Cette réussite partira quand l’apprenant relancera le cours.
delivery-next-launch = Aucun lancement noté n’est ouvert. Ce résultat partira quand l’apprenant relancera le cours.
delivery-on-its-way = L’envoi est en cours.
delivery-scored = La plateforme l’a reçu comme une note qui ne compte pas, car elle ne prend qu’un résultat par lancement, et aucun une fois que l’apprenant a réussi.
delivery-superseded = La plateforme garde un seul résultat par apprenant : celui-ci a cédé la place à un autre, au moins aussi bon.
delivery-scorm-held = SCORM passe par le navigateur de l’apprenant. Ce résultat partira tant que le cours y est ouvert, ou sinon au prochain lancement.
delivery-scorm-refused = La plateforme n’a pas enregistré un résultat ({ $answer }). Il est renvoyé tant que le cours est ouvert, et au prochain lancement.
delivery-lti-unavailable = { $endpoint } ne peut pas recevoir de notes pour le moment ({ $answer }). Storm continue d’essayer.
delivery-lti-denied = Storm n’a pas le droit d’envoyer des notes à { $endpoint } ({ $answer }). Vérifiez le fichier de --lti, et que la plateforme peut lire les clés de Storm : les notes sont conservées, et partiront une fois le réglage corrigé.
delivery-lti-refused = { $endpoint } a refusé une note ({ $answer }). Elle est renvoyée de temps en temps, et au prochain lancement de l’apprenant.
delivery-lti-no-column = La plateforme n’a indiqué aucune colonne pour cette note. Autorisez l’activité à recevoir les notes de l’outil, et elle partira au prochain lancement de l’apprenant.
delivery-credit = Une tentative n’est déclarée réussie ou échouée que dans ces modes : { $modes }. Pour en ajouter un, démarrez le serveur avec --credit.
delivery-cannot-pass = La plateforme attend une réussite de ces apprenants, dont le mode ne compte pas : { $names }. Importez un paquet d’évaluation, ou utilisez --credit.

## Launches and packages that are refused

launch-no-token = la plateforme n’a pas donné de jeton : { $cause }
launch-no-data = la plateforme n’a pas donné ses données de lancement : { $cause }
launch-origin = cette classe n’accepte aucun lancement depuis { $origin } : il faut `--lms { $origin }` à son serveur
launch-actor = `actor` n’est pas un agent xAPI
course-no-procedure = un cours demande un scénario qui a une procédure

## The page that a learner gets in place of the LMS

exit-pass-held-title = Relancez le cours une fois
exit-pass-held = Vous avez réussi, mais votre plateforme de formation ne prend qu’un résultat par lancement. Relancez le cours, et votre réussite partira aussitôt. Vous n’avez pas à refaire l’intervention.
exit-lapsed-title = Ce lancement a expiré
exit-lapsed = Votre plateforme de formation n’accepte plus rien de ce lancement. Ce qui lui manque est conservé, et partira quand vous relancerez le cours. Vous n’avez pas à refaire l’intervention.
exit-pending-title = Votre plateforme de formation n’a pas encore répondu
exit-pending = Vos résultats sont conservés, et partiront dès qu’elle répondra, ou quand vous relancerez le cours.
exit-retry = Réessayer
exit-return = Revenir au cours

## The trainer's page

class-missing-results = Résultats qui ne sont pas arrivés
class-verb-completed = Terminé
class-verb-passed = Réussi
class-verb-failed = Échoué
class-delivery-waiting = En attente
class-delivery-held = Retenu
class-delivery-rejected = Refusé
class-delivery-scored = Note seule
class-delivery-superseded = Remplacé
