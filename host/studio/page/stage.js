// Runs in the studio's frame. It starts the player, and lends it to the page around the frame.

import { loading } from "../../classroom/page/player/main.js";

Object.assign(window, { loading });
dispatchEvent(new Event("player"));
