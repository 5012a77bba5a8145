// The chat view's input: a list of messages, each with a role.

import { enable, find, fromTemplate } from "./dom.js";
import { counted } from "./figures.js";

/** @typedef {{ role: string, content: string }} Message */

/** @type {(row: Element) => [role: HTMLSelectElement, content: HTMLTextAreaElement, remove: HTMLElement]} */
const fieldsOf = (row) => [
  find("select", HTMLSelectElement, row),
  find("textarea", HTMLTextAreaElement, row),
  find("button", HTMLElement, row),
];

export class Conversation {
  #list = find("#messages");
  #addButton = find("#add-message");
  #onChange;

  /**
   * @param {Message[]} messages
   * @param {() => void} onChange
   */
  constructor(messages, onChange) {
    this.#onChange = onChange;
    for (const message of messages) this.#add(message);
    this.#list.oninput = () => onChange();
    this.#list.onpaste = (event) => {
      const hasReturns = event.clipboardData?.getData("text/plain").includes("\r");
      find("#chat-note").textContent = hasReturns ? "Changed the pasted line endings to LF." : "";
    };
    this.#addButton.onclick = () => {
      this.#add({ role: this.messages.at(-1)?.role == "user" ? "assistant" : "user", content: "" }).focus();
      onChange();
    };
  }

  /** @returns {Message[]} */
  get messages() {
    return [...this.#list.children]
      .map(fieldsOf)
      .map(([role, content]) => ({ role: role.value, content: content.value }));
  }

  /** @param {Message} message */
  #add(message) {
    const row = this.#list.appendChild(fromTemplate("#message"));
    const [role, content, remove] = fieldsOf(row);
    role.value = message.role;
    content.value = message.content;
    remove.onclick = () => {
      if (this.#list.children.length == 1) return;
      row.remove();
      this.#addButton.focus();
      this.#renumber();
      this.#onChange();
    };
    this.#renumber();
    return content;
  }

  #renumber() {
    const rows = [...this.#list.children].map(fieldsOf);
    for (const [index, [role, content, remove]] of rows.entries()) {
      role.setAttribute("aria-label", `Role ${index + 1}`);
      content.setAttribute("aria-label", `Message ${index + 1}`);
      remove.setAttribute("aria-label", `Remove message ${index + 1}`);
      enable(remove, rows.length > 1);
    }
    find("#chat-size").textContent = counted(rows.length, "message");
  }
}
