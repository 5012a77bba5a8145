// How numbers are written.

/** @type {(count: number) => string} */
export const whole = (count) => count.toLocaleString("en");

/** @type {(value: number) => string} */
export const rounded = (value) => (value < 10 ? value.toFixed(1) : whole(Math.round(value)));

/** @type {(bytes: number) => string} */
export const size = (bytes) =>
  bytes < 1000 ? `${bytes} B` : bytes < 999_500 ? `${rounded(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(2)} MB`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${whole(count)} ${noun}${count == 1 ? "" : "s"}`;
