// A question in a modal dialog. It stays open, with what was typed, until the server has taken the answer.
import { find } from "./dom.js";
import { redraw } from "./live.js";
import { focusKeys, focusOn, steadily } from "./steady.js";

// `prepare` fills in the emptied form, and `send` gets its fields. `onSettled` is called once it is sent or cancelled.
export function ask(id, prepare, send, onSettled = () => {}) {
  const dialog = find(id);
  const [form, error, opener] = [find("form", dialog), find(".error", dialog), focusKeys()];
  let isSending = false;
  const close = () => {
    onSettled();
    steadily(() => dialog.close());
  };
  form.reset();
  dialog.returnValue = "";
  error.textContent = "";
  prepare(form);
  const submit = async (event) => {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    const failure = await send(Object.fromEntries(new FormData(form))).then(
      () => null,
      ({ message }) => message,
    );
    isSending = false;
    if (form.onsubmit !== submit) return; // it has been opened again, about something else
    steadily(() => (error.textContent = failure));
    if (failure === null) close();
  };
  form.onsubmit = submit;
  find(".cancel", dialog).onclick = close;
  dialog.onclose = () => {
    if (dialog.returnValue !== "elsewhere") focusOn(...opener);
    redraw();
  };
  steadily(() => dialog.showModal());
  redraw();
}
