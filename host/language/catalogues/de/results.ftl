# The debrief and the results, in German.
# It is model-written, and has not been reviewed by a native speaker.

## The debrief

report-title = Auswertung
report-unfinished = Diese Aufzeichnung hat kein Ende: Der Durchlauf wurde abgebrochen oder läuft noch.
report-trainee = Teilnehmer/in
report-role = Rolle
report-mode = Modus
report-date = Beginn
report-duration = Dauer
report-left-at = Erster nicht erledigter Schritt: { $step }
report-steps = Schritte
report-step = Schritt
report-took = Benötigte Zeit
report-mistakes = Fehler
report-hints = Hinweise
report-none = Keine.
report-blocked = verhindert
report-undone = durch Zurückspringen aufgehoben
report-doing = Aktion: { $action }
report-during = Schritt: { $step }
report-followed = Folgen:
report-plots = Messwerte
report-score = Bewertung
report-count = Anzahl
report-each = Jeweils
report-total = Gesamt
report-log = Vollständiger Verlauf
state-done = Erledigt
state-open = Nicht beendet
state-waiting = Nicht erreicht
state-skipped = Ausgelassen
report-line-failed = Dieser Befehl ist fehlgeschlagen: { $command }
report-team = Das ganze Team
report-left-team = Hat das Team bei { $time } verlassen. Was danach geschah, zählt für diese Person nicht.
report-counts-as = zählt als { $count } Hinweise
report-undone-count = davon { $count } aufgehoben
report-damaged = { $count ->
        [1] Zeile { $lines } dieser Aufzeichnung ist beschädigt und wurde ausgelassen.
       *[other] { $count } Zeilen dieser Aufzeichnung sind beschädigt und wurden ausgelassen: { $lines }.
    } Auf dieser Seite können Schritte, Fehler und Hinweise fehlen.
report-last-readable = Eine beschädigte Zeile kann das Ergebnis verändert haben. Die letzte lesbare Bewertung ist { $share }, bei { $time }.
outcome-interrupted = Arbeitsablauf durch den Fehler eines Teammitglieds unterbrochen: weder bestanden noch nicht bestanden
outcome-demonstrated = Vorführung: ohne Bewertung
outcome-unknown = Das Ergebnis ist unbekannt

## The results on the trainer's page. It fills in the values itself, so these cannot choose a plural.

class-interrupted = Unterbrochen
class-demonstrated = Vorgeführt
class-unknown = Ergebnis unbekannt
class-shared = ganzes Team
class-results-erred = Personen mit Fehlern
class-results-outcome = Ergebnis
class-results-debrief-of = Auswertung für { $name }
class-results-unknown = Nicht in diesen Summen enthalten, weil die Aufzeichnung fehlt oder beschädigt ist: { $name }.
