# The delivery of results, in German.
# It is model-written, and has not been reviewed by a native speaker.

## Results on their way to a record store or an LMS

delivery-unavailable = { $endpoint } kann derzeit keine Statements annehmen ({ $answer }). Storm versucht es weiter.
delivery-not-a-store = { $endpoint } antwortet nicht wie ein Learning Record Store ({ $answer }). Prüfen Sie --lrs: Die Statements bleiben erhalten und werden gesendet, sobald die Angabe stimmt.
delivery-denied = { $endpoint } lehnt die Zugangsdaten des Servers ab ({ $answer }). Prüfen Sie STORM_LRS_AUTH: Die Statements bleiben erhalten und werden gesendet, sobald die Angabe stimmt.
delivery-lapsed = { $endpoint } lehnt das Token dieses Starts ab ({ $answer }). Die Ergebnisse bleiben erhalten und werden gesendet, wenn die Person den Kurs erneut startet.
delivery-refused = { $endpoint } hat ein Statement abgelehnt ({ $answer }). Es wird zurückgestellt und von Zeit zu Zeit erneut gesendet.
delivery-refused-in-session = { $endpoint } hat ein Statement abgelehnt ({ $answer }). Es wird zurückgestellt und beim nächsten Start der Person erneut gesendet.
delivery-in-doubt = Ein früherer Sendeversuch blieb ohne Antwort, daher ist es vielleicht schon angekommen.
delivery-no-lrs = Der Server wurde ohne --lrs gestartet.
delivery-at-end = Dieser Fehlschlag stammt aus einem früheren Start. Er wird am Ende des laufenden Starts gesendet, damit er kein Bestehen verdrängt.
delivery-one-verdict = Ein LMS nimmt pro Start ein Ergebnis an. Dieses Bestehen wird gesendet, wenn die Person den Kurs erneut startet.
delivery-next-launch = Kein gewerteter Start ist offen. Das Ergebnis wird gesendet, wenn die Person den Kurs erneut startet.
delivery-on-its-way = Es ist unterwegs.
delivery-scored = Das LMS führt es als Bewertung, die nicht zählt, denn es nimmt pro Start ein Ergebnis an und nach dem Bestehen keines mehr.
delivery-superseded = Das LMS behält pro Person ein Ergebnis, daher wurde dieses durch ein mindestens ebenso gutes ersetzt.
delivery-scorm-held = SCORM meldet über den Browser der Person. Dies wird gesendet, solange der Kurs dort offen ist, sonst beim nächsten Start.
delivery-scorm-refused = Das LMS hat ein Ergebnis nicht gespeichert ({ $answer }). Es wird erneut gesendet, solange der Kurs offen ist, und beim nächsten Start.
delivery-lti-unavailable = { $endpoint } kann derzeit keine Bewertungen annehmen ({ $answer }). Storm versucht es weiter.
delivery-lti-denied = Storm darf keine Bewertungen an { $endpoint } senden ({ $answer }). Prüfen Sie die Datei von --lti und ob das LMS die Schlüssel von Storm lesen kann: Die Bewertungen bleiben erhalten und werden gesendet, sobald alles stimmt.
delivery-lti-refused = { $endpoint } hat eine Bewertung abgelehnt ({ $answer }). Sie wird von Zeit zu Zeit und beim nächsten Start der Person erneut gesendet.
delivery-lti-no-column = Das LMS hat keine Spalte für diese Bewertung genannt. Erlauben Sie der Aktivität, Bewertungen vom Tool anzunehmen; dann wird sie beim nächsten Start der Person gesendet.
delivery-credit = Versuche werden nur in diesen Modi als bestanden oder nicht bestanden gewertet: { $modes }. Um einen hinzuzufügen, starten Sie den Server mit --credit.
delivery-cannot-pass = Das LMS wartet auf das Bestehen dieser Personen, deren Modus nicht zählt: { $names }. Importieren Sie ein Paket für die Prüfung, oder verwenden Sie --credit.

## Launches and packages that are refused

launch-no-token = das LMS hat kein Token geliefert: { $cause }
launch-no-data = das LMS hat seine Startdaten nicht geliefert: { $cause }
launch-origin = dieser Kurs nimmt keinen Start von { $origin } an: Sein Server braucht `--lms { $origin }`
launch-actor = `actor` ist kein xAPI-Agent
course-no-procedure = ein Kurs braucht ein Szenario mit einem Arbeitsablauf

## The page that a learner gets in place of the LMS

exit-pass-held-title = Starten Sie den Kurs noch einmal
exit-pass-held = Sie haben bestanden, aber Ihre Lernplattform nimmt pro Start nur ein Ergebnis an. Starten Sie den Kurs erneut, dann wird Ihr Ergebnis sofort gesendet. Sie müssen die Arbeit nicht wiederholen.
exit-lapsed-title = Dieser Start ist abgelaufen
exit-lapsed = Ihre Lernplattform nimmt aus diesem Start nichts mehr an. Was ihr fehlt, bleibt erhalten und wird gesendet, wenn Sie den Kurs erneut starten. Sie müssen die Arbeit nicht wiederholen.
exit-pending-title = Ihre Lernplattform hat noch nicht geantwortet
exit-pending = Ihre Ergebnisse bleiben erhalten und werden gesendet, sobald sie antwortet oder Sie den Kurs erneut starten.
exit-retry = Erneut versuchen
exit-return = Zurück zum Kurs

## The trainer's page

class-missing-results = Nicht angekommene Ergebnisse
class-verb-completed = Abgeschlossen
class-verb-passed = Bestanden
class-verb-failed = Nicht bestanden
class-delivery-waiting = Wartend
class-delivery-held = Zurückgehalten
class-delivery-rejected = Abgelehnt
class-delivery-scored = Nur Bewertung
class-delivery-superseded = Ersetzt
