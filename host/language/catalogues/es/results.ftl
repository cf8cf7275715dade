# The debrief and the results, in Spanish.
# It is model-written, and has not been reviewed by a native speaker.

## The debrief

report-title = Informe
report-unfinished = Esta grabación no tiene final: el ejercicio se interrumpió o sigue en curso.
report-trainee = Participante
report-role = Función
report-mode = Modo
report-date = Inicio
report-duration = Duración
report-left-at = Primer paso sin realizar: { $step }
report-steps = Pasos
report-step = Paso
report-took = Tiempo empleado
report-mistakes = Errores
report-hints = Pistas
report-none = No hay.
report-blocked = acción impedida
report-undone = se anuló al retroceder
report-doing = Acción: { $action }
report-during = Paso: { $step }
report-followed = Consecuencias:
report-plots = Mediciones
report-score = Nota
report-count = Veces
report-each = Cada vez
report-total = Total
report-log = Todo lo ocurrido
state-done = Realizado
state-open = Sin terminar
state-waiting = No alcanzado
state-skipped = Omitido
report-line-failed = Esta orden ha fallado: { $command }
report-team = Todo el equipo
report-left-team = Dejó el equipo en { $time }. Lo que siguió no cuenta para su resultado.
report-counts-as = cuenta como { $count } pistas
report-undone-count = con anulación: { $count }
report-damaged = { $count ->
        [1] La línea { $lines } de esta grabación está dañada y se ha omitido.
       *[other] { $count } líneas de esta grabación están dañadas y se han omitido: { $lines }.
    } En esta página pueden faltar pasos, errores y pistas.
report-last-readable = Una línea dañada puede haber cambiado el resultado. La última nota legible es { $share }, en { $time }.
outcome-interrupted = Procedimiento interrumpido por el error de un compañero: ni aprobado ni fallido
outcome-demonstrated = Demostración: sin nota
outcome-unknown = Se desconoce el resultado

## The results on the trainer's page. It fills in the values itself, so these cannot choose a plural.

class-interrupted = Interrumpido
class-demonstrated = Demostración
class-unknown = Resultado desconocido
class-shared = todo el equipo
class-results-erred = Personas con errores
class-results-outcome = Resultado
class-results-debrief-of = Informe de { $name }
class-results-unknown = Fuera de estos totales, porque la grabación falta o está dañada: { $name }.
