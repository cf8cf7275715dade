title = Gestes
about = Chaque personnage fait le geste dont il porte le nom. Son apparence découle de ce nom.

label-idle = Repos
label-walk = Marcher
label-run = Courir
label-carry = Porter
label-talk = Parler
label-look = Regarder
label-wave = Saluer
label-drink = Boire
label-point = Montrer
label-aim = Viser
label-strike = Frapper
label-turn = Tourner
label-crouch = S’accroupir
label-sit = S’asseoir
label-fall = Tomber

label-box = caisse
    .in-text = la caisse
label-timber = madrier
    .in-text = le madrier
label-stool = tabouret
    .in-text = le tabouret
