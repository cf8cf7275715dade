# Launches from a learning system, in Spanish.
# It is model-written, and has not been reviewed by a native speaker.

## A SCORM package's page

scorm-opening = Abriendo el curso…
scorm-no-lms = Esta página no puede comunicarse con su plataforma. Abra el curso desde ella.
scorm-silent = El servidor de formación en { $server } no responde. Revise su conexión o avise a su instructor: el servidor debe estar en marcha, con `--lms { $origin }`.
scorm-name = { $name } (sin verificar: { $id })

## The bar under the player, in a SCORM launch

bridge-from-lms = Abra este curso desde su plataforma de formación.
bridge-no-result = Su progreso se guarda mientras trabaja.
bridge-no-credit = Este inicio no cuenta en su plataforma.
bridge-completed = Su plataforma lo muestra como completado.
bridge-passed = Su plataforma tiene su mejor resultado: aprobado, { $score }.
bridge-failed = Su plataforma tiene su mejor resultado: no aprobado, { $score }.
bridge-superseded = Su plataforma conserva su resultado anterior, que es mejor.
bridge-refused = Su plataforma no está guardando. Deje esta ventana abierta mientras Storm lo reintenta.
bridge-offline = El servidor de formación no responde.
bridge-lapsed = Este inicio ya no es válido. Inicie el curso de nuevo.
bridge-exit = Guardar y cerrar
bridge-closed = Puede cerrar esta ventana.
bridge-closed-unsaved = Puede que a su plataforma le falte su último resultado. Inicie el curso de nuevo para enviarlo.

## LTI launches that are refused

lti-platform = esta clase no conoce la plataforma { $issuer } con el id de cliente { $client }: añádala al archivo de `--lti`
lti-deployment = esta clase no conoce el despliegue `{ $deployment }`: añádalo a `deployments` en el archivo de `--lti`
lti-origin = el inicio indica { $origin }, que no está entre los `origins` de la plataforma en el archivo de `--lti`
lti-stale = este inicio ya se ha usado o es demasiado antiguo. Abra de nuevo la actividad en su plataforma
lti-expired = este inicio ha caducado. Abra de nuevo la actividad en su plataforma. Si también falla, el reloj de uno de los dos servidores está mal
lti-declined = la plataforma ha rechazado el inicio: { $cause }
lti-signature = este inicio no está firmado con ninguna clave de la plataforma
lti-algorithm = este inicio no está firmado con RS256
lti-issuer = este inicio viene de un emisor distinto del de su autenticación
lti-audience = este inicio es para otra herramienta
lti-malformed = esto no es un inicio LTI 1.3 que Storm pueda aceptar: { $cause }
lti-anonymous = este inicio no indica quién es el participante
lti-not-staff = solo un instructor puede añadir una actividad
lti-no-links = la plataforma no admite actividades LTI en este lugar
lti-no-keys = la plataforma no ha dado sus claves: { $cause }
lti-key-file = no se puede usar `{ $file }` como clave LTI: { $cause }. Restaure el archivo, o elimínelo para que se cree una clave nueva

## An instructor adds an activity

lti-choose-title = Añadir una actividad de Storm
lti-graded = { $mode } (con calificación)
lti-ungraded = { $mode } (sin calificación)
lti-choose = Añadir al curso
lti-continue = Continuar

## An administrator registers Storm

lti-setup-title = Registrar Storm como herramienta LTI 1.3
lti-setup = Introduzca estas direcciones en su plataforma. Active los enlaces profundos y las calificaciones, y comparta el nombre del participante.
lti-launch-url = URL de la herramienta, URI de redirección y URL de enlaces profundos
lti-login-url = URL de inicio de sesión
lti-keys-url = URL del conjunto de claves públicas
lti-canvas-url = URL JSON, que rellena las demás en Canvas
lti-setup-next = La plataforma muestra entonces su id de cliente, su id de despliegue y sus propias direcciones. Póngalos en un archivo e inicie el servidor con --lti y ese archivo. Hay ejemplos en docs/lms.md.

## The trainer's page

class-format = Formato
class-lti-setup = Registrar Storm como herramienta LTI 1.3, en lugar de un paquete
class-unverified = Nombre sin verificar (SCORM)
