// A pause for cleaning is the room's maintenance: its new alarms are staged, and it ends by itself.
import { post } from "./api.js";
import { ask } from "./dialog.js";
import { byName, live, nameOf } from "./live.js";
import { say } from "./toast.js";

const pause = (site, minutes) => post("command", { site, command: "maintenance", minutes });

// With no `site`, the carer must choose one.
export function askToPause(site) {
  const prepare = ({ elements }) => {
    const rooms = [...live.rooms.values()].sort(byName).map((room) => new Option(room.name, room.site));
    elements.site.replaceChildren(new Option("Choose a room", ""), ...rooms);
    elements.site.value = site;
  };
  ask("#pause-dialog", prepare, (fields) => pause(fields.site, Number(fields.minutes)));
}

export const endPause = (site) =>
  pause(site, 0).then(
    () => say(""),
    (error) => say(`${nameOf(site)} is still paused. ${error.message}`),
  );
