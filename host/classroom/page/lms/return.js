// Sends an instructor's choice back to the LMS, without waiting for a click.

document.querySelector("form")?.submit();
