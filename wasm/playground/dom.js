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
