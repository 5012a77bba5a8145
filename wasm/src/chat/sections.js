// The chat module has a memory of its own, so it gets a small .tok with only the sections that it reads.

/** Of the header, and of each descriptor. */
const RECORD_WORDS = 4;
const [OFFSET, SIZE] = [2, 3];
/** The added tokens' flags, sizes and bytes; the metadata; the program and its Unicode tables. */
const KINDS = [16, 17, 18, 26, 27, 28];

/**
 * `read` gives words from an offset in a .tok that has been opened, and so is known to be whole.
 * @type {(read: (offset: number, count: number) => Uint32Array) => Uint8Array}
 */
export const chatSections = (read) => {
  const header = read(0, RECORD_WORDS);
  const descriptors = Array.from({ length: header[1] >>> 16 }, (_, index) =>
    read(4 * RECORD_WORDS * (index + 1), RECORD_WORDS),
  ).filter(([kindAndFlags]) => KINDS.includes(kindAndFlags & 0xffff));
  const contents = descriptors.map((descriptor) => read(descriptor[OFFSET], Math.ceil(descriptor[SIZE] / 4)));

  let end = RECORD_WORDS * (descriptors.length + 1);
  const small = new Uint32Array(contents.reduce((sum, { length }) => sum + length, end));
  small.set([header[0], (header[1] & 0xffff) | (descriptors.length << 16)]);
  descriptors.forEach((descriptor, index) => {
    descriptor[OFFSET] = 4 * end;
    small.set(descriptor, RECORD_WORDS * (index + 1));
    small.set(contents[index], end);
    end += contents[index].length;
  });
  return new Uint8Array(small.buffer);
};
