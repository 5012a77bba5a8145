// Every string reaches the page through here or through `textContent`, so none is ever read as markup.

/** @type {(tag: string, className: string, text?: string) => HTMLElement} */
export const element = (tag, className, text = "") =>
  Object.assign(document.createElement(tag), { className, textContent: text });

/** @type {<T extends Element = HTMLElement>(selector: string, type?: new () => T, root?: ParentNode) => T} */
export const find = (selector, type, root = document) => {
  const found = root.querySelector(selector);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no ${selector}`);
  return /** @type {any} */ (found);
};

/** @type {(selector: string) => HTMLElement} */
export const fromTemplate = (selector) =>
  /** @type {HTMLElement} */ (find("*", HTMLElement, find(selector, HTMLTemplateElement).content).cloneNode(true));

/**
 * A button that is really `disabled` would drop the keyboard's focus.
 * @type {(button: HTMLElement, enabled: boolean) => void}
 */
export const enable = (button, enabled) => button.setAttribute("aria-disabled", `${!enabled}`);

/**
 * As a paste would, so that Undo brings the old text back.
 * @type {(box: HTMLTextAreaElement, text: string) => void}
 */
export function replaceText(box, text) {
  const focused = document.activeElement;
  box.focus({ preventScroll: true });
  box.select();
  // Nothing newer than this command enters the browser's history.
  document.execCommand("insertText", false, text);
  box.blur();
  if (focused instanceof HTMLElement) focused.focus();
}

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : `${error}`);
