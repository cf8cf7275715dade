# The host's own words and the engine's refusals, in German.
# It is model-written, and has not been reviewed by a native speaker.
#
# An object arrives with no article, in the nominative ("alter Filter"), and its gender is not known. So it is quoted
# as a name, which needs no case, and no article, pronoun or adjective agrees with it. The reader is "Sie".

## Values

decimal-mark = ,
percent = { $number } %
hidden = (verborgen)
none = nichts
true = ja
false = nein
list = { $first } und { $last }
list-more = { $first } und { $count } weitere
part-of = { $part } ({ $owner })

## The timeline

cannot = { $actor } kann „{ $request }“ nicht ausführen: { $reason }
no-longer = beendet: { $what }
broken-off = abgebrochen: { $what } ({ $reason })
went-back = um { $time } zurückgesprungen
went-back-to-limit = um { $time } zurückgesprungen; weiter reicht der Verlauf nicht
not-your-actor = Sie spielen { $actor } und können niemanden sonst steuern
only-watch = dies ist eine Vorführung, daher gibt es nichts zu steuern
only-replay = Dies ist eine Aufzeichnung und lässt sich nicht ändern.
no-help = in einer Prüfung gibt es keine Hilfe und kein Zurückspringen

## The tutor

mode-demonstrate = Vorführung
mode-guide = Mit Anleitung
mode-practise = Übung
mode-assess = Prüfung
alternative = einer von mehreren Wegen
optional = optional
undone = zu wiederholen: { $step }
mistake = FEHLER ({ $kind }): { $reason }
breach = Das verstößt auch gegen diese Regel: { $reason }
out-of-sight = `{ $expression }` ist mit bloßem Auge nicht zu erkennen: Prüfen Sie, messen Sie oder lesen Sie eine Anzeige ab
move = { $verb }: { $objects }
turn-of = Aufgabe für { $actor }: { $step }
on-your-own = Führen Sie die Arbeit ohne Hilfe aus.
hint-finished = Es gibt nichts mehr zu tun.
hint-busy = Warten Sie, bis der Vorgang beendet ist.
hint-object = Achten Sie auf „{ $object }“.
hint-again = Dieser Schritt muss zuerst wiederholt werden: { $step }
hint-other = Jetzt ist { $actor } an der Reihe, mit diesem Schritt: { $step }
stuck = Dieser Schritt ist von hier aus nicht mehr möglich: { $step }
undecided = Für diesen Schritt wurde noch kein Weg gefunden: { $step }
damaged = Beschädigt: { $objects }.
obstacle = Hindernis: { $reason }.
outcome-passed = Arbeitsablauf abgeschlossen: bestanden
outcome-below = Arbeitsablauf abgeschlossen: unter der Bestehensgrenze
outcome-failed = Arbeitsablauf fehlgeschlagen
outcome-incomplete = Arbeitsablauf unvollständig
score = Bewertung: { $share }
score-rule = Die Bewertung ist der Anteil der erledigten Schritte, vermindert um diese Abzüge. Ein fehlgeschlagener Versuch erhält keine Punkte.
score-pass = Die Bestehensgrenze liegt bei { $share }.
score-steps = Erledigte Schritte
charge-order = Reihenfolge
charge-part = Bauteil
charge-tool = Werkzeug
charge-value = Wert
charge-time = Zeit
charge-minor = Sicherheit, leicht
charge-serious = Sicherheit, schwer
charge-critical = Sicherheit, kritisch
charge-hint = Hinweis
charge-rewind = Zurückspringen

## Plain words

plain-part-of = { $part } ({ $owner })
plain-hidden = unbekannt
plain-mistake = Fehler ({ $kind }): { $reason }
plain-not_applicable = das ist mit „{ $object }“ nicht möglich
plain-same_object = „{ $object }“ lässt sich nicht auf sich selbst anwenden
plain-not_held = nehmen Sie zuerst „{ $object }“ in die Hand
plain-nothing_held = nehmen Sie zuerst { $interface } in die Hand
plain-no_resource = { $owner } kann das nicht
plain-too_few = { $owner } schafft das nicht allein
plain-unfilled = dafür fehlt noch etwas
plain-crowded = mit „{ $object }“ lässt sich nichts mehr verbinden
plain-missing_parameter = von Ihnen einzustellen: { $parameter }
plain-bad_parameter = dieser Wert ist nicht verwendbar
plain-cannot_evaluate = das ist jetzt nicht möglich
plain-suspended = die Simulation von „{ $object }“ steht still; wenden Sie sich an die Kursleitung
plain-plugin_fault = ein Teil der Simulation steht still; wenden Sie sich an die Kursleitung
plain-in_event = „{ $object }“ ist nicht verfügbar
plain-hidden_field = das ist jetzt nicht möglich
plain-no_means = das lässt sich hier mit nichts erreichen
plain-no_targets = das ist hier nicht möglich
needed-other = das Nötige
# This follows the word for a point, in place of its coordinates.
chosen-spot = Ihrer Wahl

## The window

ui-play-as = Spielen als
ui-camera = Kamera
ui-orbit = Umkreisen
ui-follow = Folgen
ui-first-person = Ich-Perspektive
ui-film = Film
ui-views = Ansichten
ui-show = Anzeigen
ui-work = Arbeit
ui-overview = Übersicht
ui-inside = Inneres
ui-whole = Zusammengebaut
ui-exploded = { $thing }, Explosionsansicht
ui-in-section = { $thing }, im Schnitt
ui-section-depth = Tiefe
ui-names = Namen
ui-relations = Beziehungen
ui-procedure = Arbeitsablauf
ui-edit = Bearbeiten
ui-watch = Vorführung ansehen
ui-watch-anyway = Ja: neu beginnen und meine Arbeit verwerfen
ui-help = Hilfe
ui-play = Abspielen
ui-pause = Pause
ui-key-space = Leertaste
ui-tick-back = Einen Takt zurück
ui-tick-on = Einen Takt vor
ui-past = Dies ist die Vergangenheit. Spielen Sie sie noch einmal ab, oder handeln Sie, um ab hier anders fortzufahren.
ui-first-advice = Klicken Sie auf ein Objekt, um zu sehen, was { $actor } damit tun kann, oder auf den Boden, um dorthin zu gehen.
ui-you-play = Sie spielen { $actor }. Klicken Sie auf ein Objekt oder auf den Boden.
ui-log-empty = Hier wird protokolliert, was geschieht.
ui-go-back = Zu diesem Zeitpunkt zurückspringen
ui-prompt = Eine Skriptzeile, zum Beispiel: offers { $actor }
ui-things = Objekte
ui-parts = Teile
ui-stop = Anhalten
ui-back = Zurück
ui-suspended = nach einem Fehler ausgesetzt
ui-plot = Zeitverlauf darstellen
ui-plotted = { $thing }, Zeit in Sekunden
ui-free = frei
ui-busy = beschäftigt
ui-busy-with = beschäftigt: { $thing }
ui-holding = hält etwas
ui-holding-with = hält: { $thing }
ui-one-of = { $count } zur Auswahl
ui-not-now = Jetzt nicht möglich
ui-stops-first = { $actor } hört zuerst auf
ui-zoom-to = Heranzoomen
ui-hint = Hinweis
ui-thinking = Wird ermittelt…
ui-back-to-step = Zurück zum Anfang dieses Schritts
ui-scoring = So wird bewertet
ui-your-answer = Ihre Antwort, dann Eingabetaste
ui-help-thing = Klick auf ein Objekt
    Mögliche Aktionen
ui-help-floor = Klick auf den Boden
    Dorthin gehen
ui-help-number = Klick auf eine blaue Zahl
    Zeitverlauf darstellen
ui-help-drag = Ziehen
    Sich umsehen
ui-help-right-drag = Ziehen mit rechter Taste
    Ansicht verschieben
ui-help-wheel = Mausrad
    Zoomen
ui-help-zoom = F
    Auf das gewählte Objekt zoomen
ui-help-home = Pos1
    Zur Startansicht
ui-help-work =
    W
    Die Kamera der Arbeit folgen lassen
ui-help-camera = C
    Nächste Kamera
ui-help-actor = N
    Nächste Figur
ui-help-hint = H
    Ein Hinweis
ui-help-trees = T
    Die Bäume der gewählten Figur
ui-help-pause = Leertaste
    Pause
ui-help-tick = Links, Rechts
    Einen Takt zurück oder vor
ui-help-line = Eingabetaste
    Eine Skriptzeile eingeben
ui-help-close = Esc
    Menü schließen, dann Auswahl aufheben

## The engine's reasons

not_an_actor = { $actor } kann nicht handeln
unknown_verb = das Verb „{ $verb }“ ist nirgends definiert
wrong_targets = schreiben Sie es so: { $usage }
not_applicable = „{ $object }“ eignet sich nicht: Die Fähigkeit „{ $interface }“ fehlt
same_object = „{ $object }“ kann hier nicht zwei Rollen haben
gone = „{ $object }“ gibt es nicht mehr
not_held = { $holder } hält „{ $object }“ nicht in der Hand
nothing_held = { $holder } hat das Nötige nicht in der Hand: { $interface }
no_resource = { $owner } hat die nötige Ressource nicht: { $interface }
too_few = { $owner } hat eine Ressource „{ $interface }“ zu wenig
unfilled = nichts kann die Rolle „{ $role }“ übernehmen
busy = „{ $object }“ ist nicht verfügbar: { $blockers }
in_use = „{ $object }“ wird gerade benutzt: { $blockers }
built_in = „{ $object }“ ist fest in „{ $owner }“ eingebaut
carries = „{ $object }“ trägt „{ $carrier }“, daher geht es nicht umgekehrt
crowded = „{ $object }“ steht in zu vielen Beziehungen
unknown_parameter = das Verb „{ $verb }“ hat keinen Parameter „{ $parameter }“
missing_parameter = geben Sie einen Wert für „{ $parameter }“ an
bad_parameter = { $problem }
too_low = „{ $parameter }“ muss mindestens { $limit } betragen, nicht { $value }
too_high = „{ $parameter }“ darf höchstens { $limit } betragen, nicht { $value }
out_of_reach = { $actor } kann „{ $object }“ nicht erreichen
cannot_evaluate = `{ $expression }` lässt sich nicht berechnen: { $problem }
suspended = die Fähigkeit „{ $capacity }“ von „{ $object }“ ist nach einem Fehler im Plugin { $plugin } ausgesetzt
plugin_fault = das Plugin { $plugin } ist ausgefallen: { $cause }
ended = das gilt nicht mehr: { $relation }
on_the_way = { $relation } (auf dem Weg dorthin)
bad_value = ungültiger Wert für „{ $object }“: { $problem }
displaced = { $relation }
stopped = { $actor } hört auf
edited = die Dateien wurden geändert
called_off = { $problem }
in_event = „{ $object }“ nimmt bereits am Ereignis { $event } teil
no_cast = die Rolle „{ $parameter }“ ist nicht besetzt
hidden_field = das hängt von einem verborgenen Wert ab
no_means = niemand hier kann `{ $goal }` herbeiführen
no_effect = { $attempt }, aber das führt nicht zum Ziel
no_targets = „{ $verb }“ lässt sich nicht auf das anwenden, was dieser Schritt nennt
would_break = das würde gegen eine Regel verstoßen: { $rule }
answered = { $actor } antwortet: { $answer }
endless = das kommt zu keinem Ende
wrong_order = diese Arbeit an „{ $object }“ ist jetzt nicht an der Reihe: Der Schritt lautet „{ $step }“
wrong_place = „{ $part }“ gehört nicht an „{ $place }“: Der Schritt lautet „{ $step }“
wrong_role = das ist die Aufgabe von { $actor }
wrong_tool = „{ $tool }“ ist das falsche Werkzeug für diesen Schritt
wrong_value = { $parameter } { $value } passt nicht zu diesem Schritt; verlangt ist: { $wanted }
other_value = ein anderer Wert
wrong_answer = „{ $answer }“ ist nicht die richtige Antwort
no_question = im Moment ist keine Frage zu beantworten
no_choice = „{ $answer }“ steht nicht zur Auswahl: { $choices }
late = dieser Schritt hat länger als { $limit } gedauert
out_of_time = die Arbeit hat länger als { $limit } gedauert
no_more_tries = für diese Frage gibt es keinen Versuch mehr
