## A SCORM package's page

scorm-opening = Ouverture du cours…
scorm-no-lms = Cette page ne peut pas joindre votre plateforme de formation. Ouvrez le cours depuis celle-ci.
scorm-silent = Le serveur de formation { $server } ne répond pas. Vérifiez votre connexion, ou prévenez votre formateur : le serveur doit être démarré, avec `--lms { $origin }`.
scorm-name = { $name } (non vérifié : { $id })

## The bar under the player, in a SCORM launch

bridge-from-lms = Ouvrez ce cours depuis votre plateforme de formation.
bridge-no-result = Votre progression est enregistrée au fur et à mesure.
bridge-no-credit = Ce lancement ne compte pas dans votre plateforme de formation.
bridge-completed = Votre plateforme indique que ce cours est terminé.
bridge-passed = Votre plateforme a votre meilleur résultat : réussi, { $score }.
bridge-failed = Votre plateforme a votre meilleur résultat : échoué, { $score }.
bridge-superseded = Votre plateforme garde votre résultat précédent, qui est meilleur.
bridge-refused = Votre plateforme n’enregistre pas. Gardez cette fenêtre ouverte pendant que Storm réessaie.
bridge-offline = Le serveur de formation ne répond pas.
bridge-lapsed = Ce lancement ne fonctionne plus. Relancez le cours.
bridge-exit = Enregistrer et fermer
bridge-closed = Vous pouvez fermer cette fenêtre.
bridge-closed-unsaved = Votre plateforme n’a peut-être pas votre dernier résultat. Relancez le cours pour l’envoyer.

## LTI launches that are refused

lti-platform = cette classe ne connaît pas la plateforme { $issuer } avec l’identifiant client { $client } : ajoutez-la au fichier de `--lti`
lti-deployment = cette classe ne connaît pas le déploiement `{ $deployment }` : ajoutez-le à `deployments` dans le fichier de `--lti`
lti-origin = le lancement désigne { $origin }, qui ne fait pas partie des `origins` de la plateforme dans le fichier de `--lti`
lti-stale = ce lancement a déjà servi, ou est trop ancien. Rouvrez l’activité dans votre plateforme de formation
lti-expired = ce lancement a expiré. Rouvrez l’activité dans votre plateforme de formation. Si cela échoue aussi, l’horloge de l’un des deux serveurs est déréglée
lti-declined = la plateforme a refusé le lancement : { $cause }
lti-signature = ce lancement n’est pas signé avec l’une des clés de la plateforme
lti-algorithm = ce lancement n’est pas signé en RS256
lti-issuer = ce lancement vient d’un autre émetteur que sa connexion
lti-audience = ce lancement est destiné à un autre outil
lti-malformed = ce n’est pas un lancement LTI 1.3 que Storm accepte : { $cause }
lti-anonymous = ce lancement ne dit pas qui est l’apprenant
lti-not-staff = seul un enseignant peut ajouter une activité
lti-no-links = la plateforme n’accepte pas d’activité LTI à cet endroit
lti-no-keys = la plateforme n’a pas donné ses clés : { $cause }
lti-key-file = impossible d’utiliser `{ $file }` comme clé LTI : { $cause }. Restaurez le fichier, ou supprimez-le pour qu’une nouvelle clé soit créée

## An instructor adds an activity

lti-choose-title = Ajouter une activité Storm
lti-graded = { $mode } (avec note)
lti-ungraded = { $mode } (sans note)
lti-choose = Ajouter au cours
lti-continue = Continuer

## An administrator registers Storm

lti-setup-title = Déclarer Storm comme outil LTI 1.3
lti-setup = Saisissez ces adresses dans votre plateforme de formation. Activez les liens profonds et les notes, et partagez le nom de l’apprenant.
lti-launch-url = URL de l’outil, URI de redirection et URL des liens profonds
lti-login-url = URL d’initialisation de la connexion
lti-keys-url = URL du jeu de clés publiques
lti-canvas-url = URL JSON, qui remplit les autres dans Canvas
lti-setup-next = La plateforme affiche ensuite son identifiant client, son identifiant de déploiement et ses propres adresses. Mettez-les dans un fichier, et démarrez le serveur avec --lti et ce fichier. docs/lms.md donne des exemples.

## The trainer's page

class-format = Format
class-lti-setup = Déclarer Storm comme outil LTI 1.3, à la place d’un paquet
class-unverified = Nom non vérifié (SCORM)
