title = Raccorder, mettre en pression et reprendre une fuite
about = Deux techniciens raccordent une pompe à un banc d’essai, repèrent à sa fuite un raccord mal serré, et mettent le circuit en sécurité avant d’y toucher. Le flexible de pression va du refoulement de la pompe à l’entrée du banc, et chaque raccord se serre à deux clés. Ceci est une illustration, pas une instruction de maintenance.

label-wrench = clé de 24
    .in-text = la clé de 24

step-connect = Raccorder les flexibles
step-pressurise = Démarrer la pompe et monter le banc à 200 bar.
hint-pressurise = La vanne de purge doit être fermée.
step-read = Lire le manomètre.
step-check = Contrôler l’étanchéité de la ligne de pression
step-check_outlet = Inspecter le raccord côté pompe.
step-check_inlet = Inspecter le raccord côté banc.

rule-live_fitting = Une clé a été posée sur un raccord alors que le circuit était en marche ou sous pression.
rule-warning-live_fitting = Ne posez jamais de clé sur un raccord si le circuit est en marche ou sous pression.
rule-open_port = La pompe a tourné alors que la ligne de pression était ouverte.
rule-warning-open_port = Ne faites jamais tourner la pompe si la ligne de pression est ouverte.

plot-1 = Pression dans le banc
plot-2 = Fuite à l’entrée

fault-bleed_open = Vanne de purge restée ouverte
fault-power_cut = La pompe disjoncte
