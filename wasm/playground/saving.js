// What a person has typed outlasts a reload. It is kept for this tab only.

/** @import { Message } from "./conversation.js" */
/** @typedef {{ fields: Record<string, string | boolean>, messages?: Message[] }} Saved */

const KEY = `dottok playground at ${location.pathname}`;

/** The inputs whose state is kept. */
const fields = () => /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("[data-saved]"));

/** @type {(field: HTMLInputElement) => "checked" | "value"} */
const stateName = (field) => (field.type == "checkbox" || field.type == "radio" ? "checked" : "value");

/** Fills the inputs as they were left, and gives the conversation. */
export function restore() {
  try {
    /** @type {Saved} */
    const saved = JSON.parse(sessionStorage[KEY]);
    for (const field of fields()) {
      if (field.id in saved.fields) Object.assign(field, { [stateName(field)]: saved.fields[field.id] });
    }
    return saved.messages;
  } catch {
    // It is the first visit, or the browser allows no storage.
    return undefined;
  }
}

/** @param {() => Message[]} messages */
export function saveOnLeaving(messages) {
  const current = () => {
    const states = [...fields()].map((field) => [field.id, field[stateName(field)]]);
    return JSON.stringify({ fields: Object.fromEntries(states), messages: messages() });
  };
  const untouched = current();
  const save = () => {
    const state = current();
    try {
      sessionStorage[KEY] = state;
      return true;
    } catch {
      return state == untouched;
    }
  };
  // A phone may drop a hidden tab with no other event.
  document.onvisibilitychange = () => void save();
  // What can't be kept, such as a text of many megabytes, makes the browser ask first.
  window.onbeforeunload = (event) => void (save() || event.preventDefault());
}
