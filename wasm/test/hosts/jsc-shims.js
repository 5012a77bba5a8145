// The jsc shell is Safari's engine without Safari's APIs. These stand in for the two that the loader uses.

globalThis.TextEncoder ??= class {
  encodeInto(text, bytes) {
    const binary = unescape(encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd")));
    bytes.set(Array.from(binary, (character) => character.charCodeAt(0)));
    return { read: text.length, written: binary.length };
  }
};

globalThis.TextDecoder ??= class {
  decode(bytes) {
    return decodeURIComponent(Array.from(bytes, (byte) => `%${byte.toString(16).padStart(2, "0")}`).join(""));
  }
};
