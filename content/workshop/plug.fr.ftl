title = Visser un bouchon
about = Figure 2 de l’article sur STORM : une même relation lie un bouchon, son support et un outil.

label-plug = bouchon M16
    .in-text = le bouchon M16
label-small_plug = bouchon M12
    .in-text = le bouchon M12
label-wrench = clé de 24
    .in-text = la clé de 24
label-small_wrench = clé de 17
    .in-text = la clé de 17
