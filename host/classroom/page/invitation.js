import { copy } from "./elements.js";

const control = document.getElementById("copy");
control.onclick = () => copy(document.getElementById("command"), control, control.dataset.done);
