// How numbers are written.

/** @type {(count: number) => string} */
export const whole = (count) => count.toLocaleString("en");

/** @type {(value: number) => string} */
export const rounded = (value) => (value < 10 ? value.toFixed(1) : whole(Math.round(value)));

/** @type {(bytes: number) => string} */
export function size(bytes) {
  if (bytes < 999_500) return bytes < 1000 ? `${bytes} B` : `${rounded(bytes / 1e3)} KB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(2)} MB` : `${rounded(bytes / 1e9)} GB`;
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${whole(count)} ${noun}${count == 1 ? "" : "s"}`;
