## An instructional film. The manual shares its warnings.

film-step = Schritt { $number } von { $count }
film-warning = Warnung: { $text }
film-caution = Vorsicht: { $text }
film-mistake = Fehler: { $action }
film-avoid = Das darf nicht geschehen. { $breach }
film-answer = In diesem Fall: { $answer }
film-yes = Ja
film-no = Nein

## How a narrator says a unit that follows a number.

spoken-Nm = Newtonmeter
spoken-ft-lb = Fußpfund
spoken-mm = Millimeter
spoken-psi = P S I
spoken-kg = Kilogramm
spoken-L = Liter
spoken-V = Volt
spoken-kohm = Kiloohm

## The manual.

manual-kind = Arbeitsanweisung
manual-contents = Inhalt
manual-one-step = Schritt { $first }
manual-steps = Schritte { $first } bis { $last }
manual-examples = Die Bilder zeigen ein Beispiel. Ihre eigenen Messwerte und Befunde können abweichen. Notieren Sie diese und richten Sie sich nach ihnen.
manual-safety = Sicherheit
manual-tools = Werkzeuge
manual-parts = Teile und Hilfsmittel
manual-exploded = Explosionszeichnung: { $thing }
manual-number = Nr.
manual-part = Teil
manual-quantity = Anzahl
manual-procedure = Ablauf
manual-any-order = Die Reihenfolge ist beliebig.
manual-one-of = Gehen Sie nur einen dieser Wege.
manual-way = Weg { $number } von { $count }
manual-optional = Dies kann entfallen.
manual-only-if = Nur wenn: { $condition }
manual-until = Wiederholen, bis gilt: { $condition }
manual-times = Führen Sie dies { $count }-mal aus.
manual-repeat-step = Wiederholen Sie Schritt { $first } für jeden dieser Punkte:
manual-repeat-steps = Wiederholen Sie die Schritte { $first } bis { $last } für jeden dieser Punkte:
manual-and = und
manual-or = oder
manual-not = nicht
manual-role = Wer
manual-tool = Werkzeug
manual-value = Wert
manual-job-card = Arbeitskarte
manual-equipment = Anlage oder Seriennummer
manual-work-order = Auftrag
manual-step = Schritt
manual-record = Messwert oder Befund
manual-done = Erledigt
manual-if-it-applies = (falls zutreffend)
manual-done-by = Ausgeführt von
manual-checked-by = Geprüft von
manual-date = Datum
manual-signature = Unterschrift
