# Launches from a learning system, in German.
# It is model-written, and has not been reviewed by a native speaker.

## A SCORM package's page

scorm-opening = Der Kurs wird geöffnet…
scorm-no-lms = Diese Seite erreicht Ihre Lernplattform nicht. Öffnen Sie den Kurs von dort aus.
scorm-silent = Der Schulungsserver unter { $server } antwortet nicht. Prüfen Sie Ihre Verbindung, oder wenden Sie sich an die Kursleitung: Der Server muss laufen, mit `--lms { $origin }`.
scorm-name = { $name } (nicht verifiziert: { $id })

## The bar under the player, in a SCORM launch

bridge-from-lms = Öffnen Sie diesen Kurs über Ihre Lernplattform.
bridge-no-result = Ihr Fortschritt wird laufend gespeichert.
bridge-no-credit = Dieser Start zählt in Ihrer Lernplattform nicht.
bridge-completed = Ihre Lernplattform zeigt dies als abgeschlossen an.
bridge-passed = Ihre Lernplattform hat Ihr bestes Ergebnis: bestanden, { $score }.
bridge-failed = Ihre Lernplattform hat Ihr bestes Ergebnis: nicht bestanden, { $score }.
bridge-superseded = Ihre Lernplattform behält Ihr früheres, besseres Ergebnis.
bridge-refused = Ihre Lernplattform speichert nicht. Lassen Sie dieses Fenster offen, während Storm es erneut versucht.
bridge-offline = Der Schulungsserver antwortet nicht.
bridge-lapsed = Dieser Start ist nicht mehr gültig. Starten Sie den Kurs erneut.
bridge-exit = Speichern und schließen
bridge-closed = Sie können dieses Fenster schließen.
bridge-closed-unsaved = Ihrer Lernplattform fehlt möglicherweise Ihr letztes Ergebnis. Starten Sie den Kurs erneut, um es zu senden.

## LTI launches that are refused

lti-platform = dieser Kurs kennt die Plattform { $issuer } mit der Client-ID { $client } nicht: Tragen Sie sie in die Datei von `--lti` ein
lti-deployment = dieser Kurs kennt das Deployment `{ $deployment }` nicht: Tragen Sie es unter `deployments` in die Datei von `--lti` ein
lti-origin = der Start nennt { $origin }, was nicht zu den `origins` der Plattform in der Datei von `--lti` gehört
lti-stale = dieser Start wurde schon verwendet oder ist zu alt. Öffnen Sie die Aktivität in Ihrer Lernplattform erneut
lti-expired = dieser Start ist abgelaufen. Öffnen Sie die Aktivität in Ihrer Lernplattform erneut. Schlägt auch das fehl, geht die Uhr eines der beiden Server falsch
lti-declined = die Lernplattform hat den Start abgelehnt: { $cause }
lti-signature = dieser Start ist mit keinem Schlüssel der Plattform signiert
lti-algorithm = dieser Start ist nicht mit RS256 signiert
lti-issuer = dieser Start kommt von einem anderen Aussteller als seine Anmeldung
lti-audience = dieser Start ist für ein anderes Tool bestimmt
lti-malformed = dies ist kein LTI-1.3-Start, den Storm annehmen kann: { $cause }
lti-anonymous = dieser Start nennt die lernende Person nicht
lti-not-staff = nur Lehrende können eine Aktivität hinzufügen
lti-no-links = die Lernplattform nimmt an dieser Stelle keine LTI-Aktivität an
lti-no-keys = die Plattform hat ihre Schlüssel nicht geliefert: { $cause }
lti-key-file = `{ $file }` ist als LTI-Schlüssel nicht verwendbar: { $cause }. Stellen Sie die Datei wieder her, oder löschen Sie sie, damit ein neuer Schlüssel erzeugt wird

## An instructor adds an activity

lti-choose-title = Storm-Aktivität hinzufügen
lti-graded = { $mode } (bewertet)
lti-ungraded = { $mode } (ohne Bewertung)
lti-choose = Zum Kurs hinzufügen
lti-continue = Weiter

## An administrator registers Storm

lti-setup-title = Storm als LTI-1.3-Tool registrieren
lti-setup = Tragen Sie diese Adressen in Ihre Lernplattform ein. Schalten Sie Deep Linking und Bewertungen ein, und geben Sie die Namen der Lernenden frei.
lti-launch-url = Tool-URL, Umleitungs-URI und Deep-Linking-URL
lti-login-url = URL zum Einleiten der Anmeldung
lti-keys-url = URL des öffentlichen Schlüsselsatzes
lti-canvas-url = JSON-URL, die in Canvas die übrigen ausfüllt
lti-setup-next = Die Lernplattform zeigt dann ihre Client-ID, ihre Deployment-ID und ihre eigenen Adressen an. Schreiben Sie diese in eine Datei, und starten Sie den Server mit --lti und dieser Datei. Beispiele stehen in docs/lms.md.

## The trainer's page

class-format = Format
class-lti-setup = Storm statt eines Pakets als LTI-1.3-Tool registrieren
class-unverified = Name nicht verifiziert (SCORM)
