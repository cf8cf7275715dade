## An instructional film. The manual shares its warnings.

film-step = Paso { $number } de { $count }
film-warning = Advertencia: { $text }
film-caution = Precaución: { $text }
film-mistake = Error: { $action }
film-avoid = Esto no debe ocurrir. { $breach }
film-answer = En este caso: { $answer }
film-yes = Sí
film-no = No

## How a narrator says a unit that follows a number.

spoken-Nm = newton metros
spoken-ft-lb = libras pie
spoken-mm = milímetros
spoken-psi = P S I
spoken-kg = kilogramos
spoken-L = litros
spoken-V = voltios
spoken-kohm = kiloohmios

## The manual.

manual-kind = Instrucción de trabajo
manual-contents = Contenido
manual-one-step = Paso { $first }
manual-steps = Pasos { $first } a { $last }
manual-examples = Las imágenes muestran un ejemplo. Sus lecturas y observaciones pueden ser distintas: anótelas y guíese por ellas.
manual-safety = Seguridad
manual-tools = Herramientas
manual-parts = Piezas y equipo
manual-exploded = Despiece: { $thing }
manual-number = N.º
manual-part = Pieza
manual-quantity = Cant.
manual-procedure = Procedimiento
manual-any-order = Hágalos en cualquier orden.
manual-one-of = Siga solo una de estas opciones.
manual-way = Opción { $number } de { $count }
manual-optional = Esto puede omitirse.
manual-only-if = Solo si: { $condition }
manual-until = Repita hasta que: { $condition }
manual-times = Hágalo { $count } veces.
manual-repeat-step = Repita el paso { $first } para cada uno de estos puntos:
manual-repeat-steps = Repita los pasos { $first } a { $last } para cada uno de estos puntos:
manual-and = y
manual-or = o
manual-not = no
manual-role = Quién
manual-tool = Herramienta
manual-value = Valor
manual-job-card = Ficha de trabajo
manual-equipment = Equipo o número de serie
manual-work-order = Orden de trabajo
manual-step = Paso
manual-record = Lectura u observación
manual-done = Hecho
manual-if-it-applies = (si procede)
manual-done-by = Realizado por
manual-checked-by = Revisado por
manual-date = Fecha
manual-signature = Firma
