# The window's own words, in German.
# It is model-written, and has not been reviewed by a native speaker.

ui-window-steps = Schritte
ui-window-options = Menü
ui-window-messages = Meldungen
ui-window-picture = Bild
ui-window-close = Schließen
ui-window-more = Mehr
ui-window-nothing = Damit lässt sich jetzt nichts tun.
ui-window-confirm = OK
ui-window-keypad = Tastenfeld
ui-window-decimal-separator = ,
ui-window-search = Tippen Sie, um ein Objekt zu suchen
ui-window-no-match = Nichts hat diesen Namen.
ui-window-narrow = Es gibt weitere Objekte. Geben Sie einen Namen ein, um eines zu finden.
ui-window-speed = Tempo
ui-window-view-wide = Alles
ui-window-view-top = Von oben
ui-window-no-font = Ein Teil des Textes lässt sich nicht anzeigen, weil diesem Computer die Schrift dafür fehlt. Zu installieren: { $thing }.
ui-window-help-things = T
    Die Liste der Objekte
ui-window-help-steps = S
    Die Schritte und die Bewertung
ui-window-help-options = M
    Das Menü
ui-window-help-focus = Tab oder Pfeiltasten, dann Eingabetaste
    Ein Bedienelement wählen
ui-window-help-close = Esc
    Schließen, was offen ist
