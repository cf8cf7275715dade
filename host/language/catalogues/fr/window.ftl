# L'écran du technicien : ce que seule la fenêtre dit.
ui-window-steps = Étapes
ui-window-options = Menu
ui-window-messages = Messages
ui-window-picture = Image
ui-window-close = Fermer
ui-window-more = Plus
ui-window-nothing = Rien à faire avec ceci pour l’instant.
ui-window-confirm = Valider
ui-window-keypad = Pavé numérique
ui-window-decimal-separator = ,
ui-window-search = Tapez le nom d’un objet
ui-window-no-match = Aucun objet ne porte ce nom.
ui-window-narrow = Il y a d’autres objets. Tapez un nom pour en trouver un.
ui-window-speed = Vitesse
ui-window-view-wide = Vue d’ensemble
ui-window-view-top = Vue de dessus
ui-window-no-font = Une partie du texte ne peut pas s’afficher, faute de police sur cet ordinateur. Il faut installer { $thing }.
ui-window-help-things = T
    La liste des objets
ui-window-help-steps = S
    Les étapes et la note
ui-window-help-options = M
    Le menu
ui-window-help-focus = Tab ou les flèches, puis Entrée
    Choisir une commande
ui-window-help-close = Échap
    Fermer ce qui est ouvert
