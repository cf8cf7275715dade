title = Parler près d’un moteur
about = L’ouïe est une ressource : un moteur en marche l’occupe jusqu’à ce qu’on l’arrête.

label-engine = moteur
    .in-text = le moteur
