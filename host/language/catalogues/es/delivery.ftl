# The delivery of results, in Spanish.
# It is model-written, and has not been reviewed by a native speaker.

## Results on their way to a record store or an LMS

delivery-unavailable = { $endpoint } no puede recibir declaraciones por ahora ({ $answer }). Storm sigue intentándolo.
delivery-not-a-store = { $endpoint } no responde como un almacén de registros ({ $answer }). Revise --lrs: las declaraciones se conservan y se enviarán cuando sea correcto.
delivery-denied = { $endpoint } rechaza las credenciales del servidor ({ $answer }). Revise STORM_LRS_AUTH: las declaraciones se conservan y se enviarán cuando sea correcto.
delivery-lapsed = { $endpoint } rechaza el token de este inicio ({ $answer }). Los resultados se conservan y se enviarán cuando el participante vuelva a iniciar el curso.
delivery-refused = { $endpoint } ha rechazado una declaración ({ $answer }). Se aparta y se reintenta de vez en cuando.
delivery-refused-in-session = { $endpoint } ha rechazado una declaración ({ $answer }). Se aparta y se reintenta en el próximo inicio del participante.
delivery-in-doubt = Un envío anterior no obtuvo respuesta, así que puede que ya haya llegado.
delivery-no-lrs = El servidor se inició sin --lrs.
delivery-at-end = Este resultado fallido es de un inicio anterior. Se enviará cuando termine el actual, para que no ocupe el lugar de un aprobado.
delivery-one-verdict = Un LMS admite un resultado por cada inicio. Este aprobado se enviará cuando el participante vuelva a iniciar el curso.
delivery-next-launch = No hay ningún inicio abierto que puntúe. Se enviará cuando el participante vuelva a iniciar el curso.
delivery-on-its-way = Está en camino.
delivery-scored = El LMS lo tiene como una nota que no cuenta, ya que admite un resultado por inicio y ninguno después de un aprobado.
delivery-superseded = El LMS guarda un resultado por participante, así que este ha dado paso a otro igual o mejor.
delivery-scorm-held = SCORM informa a través del navegador del participante. Esto se envía mientras el curso esté abierto allí, o en el próximo inicio.
delivery-scorm-refused = El LMS no ha guardado un resultado ({ $answer }). Se reintenta mientras el curso esté abierto y en el próximo inicio.
delivery-lti-unavailable = { $endpoint } no puede recibir calificaciones por ahora ({ $answer }). Storm sigue intentándolo.
delivery-lti-denied = Storm no tiene permiso para enviar calificaciones a { $endpoint } ({ $answer }). Revise el archivo de --lti y que el LMS pueda leer las claves de Storm: las calificaciones se conservan y se enviarán cuando todo sea correcto.
delivery-lti-refused = { $endpoint } ha rechazado una calificación ({ $answer }). Se reintenta de vez en cuando y en el próximo inicio del participante.
delivery-lti-no-column = El LMS no ha indicado ninguna columna para esta calificación. Permita que la actividad acepte calificaciones de la herramienta, y se enviará en el próximo inicio del participante.
delivery-credit = Los intentos solo se aprueban o no en estos modos: { $modes }. Para añadir uno, inicie el servidor con --credit.
delivery-cannot-pass = El LMS espera un aprobado de estos participantes, cuyo modo no cuenta: { $names }. Importe un paquete de evaluación o use --credit.

## Launches and packages that are refused

launch-no-token = el LMS no ha dado un token: { $cause }
launch-no-data = el LMS no ha dado sus datos de inicio: { $cause }
launch-origin = esta clase no acepta inicios desde { $origin }: su servidor necesita `--lms { $origin }`
launch-actor = `actor` no es un agente xAPI
course-no-procedure = un curso necesita un escenario con un procedimiento

## The page that a learner gets in place of the LMS

exit-pass-held-title = Inicie el curso una vez más
exit-pass-held = Ha aprobado, pero su plataforma admite un resultado por cada inicio. Inicie el curso de nuevo y su aprobado se enviará de inmediato. No tiene que repetir el trabajo.
exit-lapsed-title = Este inicio ha caducado
exit-lapsed = Su plataforma no admite nada más de este inicio. Lo que le falte se conserva y se enviará cuando inicie el curso de nuevo. No tiene que repetir el trabajo.
exit-pending-title = Su plataforma aún no ha respondido
exit-pending = Sus resultados se conservan y se enviarán en cuanto responda, o cuando inicie el curso de nuevo.
exit-retry = Reintentar
exit-return = Volver al curso

## The trainer's page

class-missing-results = Resultados que no han llegado
class-verb-completed = Completado
class-verb-passed = Aprobado
class-verb-failed = No aprobado
class-delivery-waiting = En espera
class-delivery-held = Retenido
class-delivery-rejected = Rechazado
class-delivery-scored = Solo la nota
class-delivery-superseded = Sustituido
