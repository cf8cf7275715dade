title = Planter un clou
about = Figure 3 de l’article sur STORM : ce qu’un humanoïde tient en main s’ajoute à ce qu’il sait faire.
