// As much of TextEncoder and TextDecoder as the runtime uses, for Hermes and Jest's jsdom, which have neither.

const REPLACEMENT = 0xfffd;
/** How many arguments one call of `fromCharCode` may safely have. */
const UNITS_AT_ONCE = 4096;

export class TextEncoder {
  /**
   * @param {string} text
   * @param {Uint8Array} bytes
   */
  encodeInto(text, bytes) {
    const length = text.length;
    const capacity = bytes.length;
    let read = 0;
    let written = 0;
    for (; read < length && written < capacity; read++) {
      let point = text.charCodeAt(read);
      if (point < 0x80) {
        bytes[written++] = point;
        continue;
      }
      point = /** @type {number} */ (text.codePointAt(read));
      if (point >> 11 == 0xd800 >> 11) point = REPLACEMENT;
      let following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
      if (written + following >= capacity) break;
      if (following == 3) read++;
      bytes[written++] = (0xff80 >> following) | (point >> (6 * following));
      while (following--) bytes[written++] = 0x80 | ((point >> (6 * following)) & 0x3f);
    }
    return { read, written };
  }

  /** @param {string} text */
  encode(text) {
    const bytes = new Uint8Array(3 * text.length);
    return bytes.slice(0, this.encodeInto(text, bytes).written);
  }
}

/** Keeps a leading U+FEFF, as `ignoreBOM` asks, and replaces bad bytes as the Encoding Standard does. */
export class TextDecoder {
  /** @param {Uint8Array} bytes */
  decode(bytes) {
    const size = bytes.length;
    let text = "";
    let units = [];
    for (let at = 0; at < size;) {
      let point = bytes[at++];
      if (point >= 0x80) {
        const first = point;
        let following = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
        // The second byte's range rules out overlong forms, surrogates and what is beyond U+10FFFF.
        let least = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
        let most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
        point &= 0x3f >> following;
        while (first >= 0xc2 && first <= 0xf4 && following && bytes[at] >= least && bytes[at] <= most) {
          point = (point << 6) | (bytes[at++] & 0x3f);
          following--;
          least = 0x80;
          most = 0xbf;
        }
        if (following) point = REPLACEMENT;
      }
      if (point < 0x10000) units.push(point);
      else units.push(0xd7c0 + (point >> 10), 0xdc00 + (point & 0x3ff));
      if (units.length >= UNITS_AT_ONCE) {
        text += String.fromCharCode.apply(null, units);
        units = [];
      }
    }
    return text + String.fromCharCode.apply(null, units);
  }
}
