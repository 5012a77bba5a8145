// The chat view's list of messages, each with a role.

import { enable, find, fromTemplate } from "./dom.js";
import { counted } from "./figures.js";

/** @typedef {{ role: string, content: string, [field: string]: unknown }} Message */

/** @type {(row: Element) => [role: HTMLSelectElement, content: HTMLTextAreaElement, otherFields: HTMLElement]} */
const fieldsOf = (row) => [
  find("select", HTMLSelectElement, row),
  find("textarea", HTMLTextAreaElement, row),
  find("code", HTMLElement, row),
];

/** @type {(before: Element | null) => Message} */
const emptyMessageAfter = (before) => ({
  role: before && fieldsOf(before)[0].value == "user" ? "assistant" : "user",
  content: "",
});

export class Conversation {
  #list = find("#messages");
  #note = find("#chat-note");
  #undoButton = find("#undo-removal");
  /** @type {{ row: Element, index: number }[]} */
  #removed = [];
  #onChange;

  /**
   * @param {Message[]} messages
   * @param {() => void} onChange
   */
  constructor(messages, onChange) {
    this.#onChange = onChange;
    this.#list.append(...messages.map((message) => this.#newRow(message)));
    this.#relabel();

    let pastedReturns = false;
    this.#list.onpaste = (event) => void (pastedReturns = !!event.clipboardData?.getData("text/plain").includes("\r"));
    this.#list.oninput = () => {
      this.#changed(pastedReturns ? "Changed the pasted line endings to LF." : "");
      pastedReturns = false;
    };
    find("#add-message").onclick = () => this.append(emptyMessageAfter(this.#list.lastElementChild));
    this.#undoButton.onclick = () => {
      const last = this.#removed.pop();
      if (last) this.#insert(last.row, this.#list.children[last.index]);
    };
  }

  /** @returns {Message[]} */
  get messages() {
    return [...this.#list.children].map(fieldsOf).map(([role, content, otherFields]) => ({
      role: role.value,
      content: content.value,
      ...JSON.parse(otherFields.textContent || "{}"),
    }));
  }

  /** @param {Message} message */
  append(message) {
    this.#insert(this.#newRow(message), null);
  }

  /** @type {(row: Element, next: Element | null) => void} */
  #insert(row, next) {
    this.#list.insertBefore(row, next);
    fieldsOf(row)[1].focus();
    this.#changed();
  }

  /** @param {Message} message */
  #newRow({ role, content, ...others }) {
    const row = fromTemplate("#message");
    const [roleMenu, contentBox, otherFields] = fieldsOf(row);
    roleMenu.value = role;
    contentBox.value = content;
    if (Object.keys(others).length) otherFields.textContent = JSON.stringify(others);

    /** @type {(name: string, act: () => void) => void} */
    const onPress = (name, act) => {
      const button = find(`.${name}`, HTMLElement, row);
      // The second half of a double click would hit the row that has taken this one's place.
      button.onclick = ({ detail }) => void (detail < 2 && button.ariaDisabled != "true" && act());
    };
    // It is the neighbour that moves, so the button keeps the focus.
    onPress("up", () => this.#move(row.previousElementSibling, row.nextElementSibling));
    onPress("down", () => this.#move(row.nextElementSibling, row));
    onPress("insert", () => this.#insert(this.#newRow(emptyMessageAfter(row.previousElementSibling)), row));
    onPress("remove", () => this.#remove(row));
    return row;
  }

  /** @type {(row: Element | null, next: Element | null) => void} */
  #move(row, next) {
    if (row) this.#list.insertBefore(row, next);
    this.#changed();
  }

  /** @param {Element} row */
  #remove(row) {
    const neighbour = row.nextElementSibling ?? row.previousElementSibling ?? row;
    find(".remove", HTMLElement, neighbour).focus({ preventScroll: true });
    this.#removed.push({ row, index: [...this.#list.children].indexOf(row) });
    row.remove();
    this.#changed();
  }

  #changed(note = "") {
    this.#note.textContent = note;
    this.#relabel();
    this.#onChange();
  }

  #relabel() {
    const rows = [...this.#list.children];
    for (const [index, row] of rows.entries()) {
      const [role, content] = fieldsOf(row);
      const number = index + 1;
      role.ariaLabel = `Role ${number}`;
      content.ariaLabel = `Message ${number}`;
      /** @type {[name: string, label: string, enabled: boolean][]} */
      const buttons = [
        ["up", `Move message ${number} up`, index > 0],
        ["down", `Move message ${number} down`, number < rows.length],
        ["insert", `Insert before message ${number}`, true],
        ["remove", `Remove message ${number}`, rows.length > 1],
      ];
      for (const [name, label, enabled] of buttons) {
        const button = find(`.${name}`, HTMLElement, row);
        button.ariaLabel = button.title = label;
        enable(button, enabled);
      }
    }
    this.#undoButton.hidden = !this.#removed.length;
    find("#chat-size").textContent = counted(rows.length, "message");
  }
}
