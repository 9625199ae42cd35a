// A carer's report of a fall that raised no alarm. It leads to its own incident report.
import { post } from "./api.js";
import { ask } from "./dialog.js";
import { find, setText } from "./dom.js";
import { nowForInput } from "./format.js";
import { live, nameOf } from "./live.js";
import { linkTo } from "./place.js";

export function askAboutMissedFall(site) {
  const prepare = ({ elements }) => {
    setText("#missed-title", `${nameOf(site)}: a missed fall`);
    find("#missed-in-shadow").hidden = !live.rooms.get(site).shadow_until;
    elements.at.value = nowForInput();
  };
  ask("#missed-dialog", prepare, async ({ at, note }) => {
    const { incident } = await post("command", { site, command: "missed_fall", at, note: note.trim() });
    location.hash = linkTo({ room: site, incident });
  });
}
