// In place of ../engine.js where the module is translated to JavaScript: it is then a function that gives the exports.

const PAGE_BYTES = 65536;

/** @type {(code: () => WebAssembly.Exports) => WebAssembly.Instance} */
export const instantiate = (code) => {
  const exports = code();
  const translated = /** @type {WebAssembly.Memory} */ (exports.memory);
  const memory = {
    get buffer() {
      return translated.buffer;
    },
    /** @param {number} pages */
    grow(pages) {
      pages >>>= 0;
      const before = translated.buffer.byteLength / PAGE_BYTES;
      // Growing copies the whole memory here, so many small steps would take quadratic time.
      translated.grow(Math.max(pages, before >> 3));
      // Past 4 GiB, wasm2js neither grows nor throws.
      if (translated.buffer.byteLength / PAGE_BYTES < before + pages) throw new RangeError("the memory cannot grow");
      return before;
    },
  };
  return { exports: { ...exports, memory: /** @type {WebAssembly.Memory} */ (memory) } };
};

/** @type {(code: () => WebAssembly.Exports) => Promise<WebAssembly.Instance>} */
export const instantiateAsync = async (code) => instantiate(code);
