// The lines of tests/data/conformance.tsv, whose head describes them.

const WORDS = { true: true, false: false, none: undefined };
const LISTS = new Set(
  "texts textPairs wordCounts ids promptIds counts kinds stop stopIds now messages roles contents trusted tools".split(
    " ",
  ),
);

const item = (text) =>
  text.startsWith("'")
    ? text.slice(1, -1).replace(/%(....)/g, (_, digits) => String.fromCharCode(parseInt(digits, 16)))
    : text in WORDS
      ? WORDS[text]
      : Number(text);

const escape = (unit) => `%${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;

export function spelled(value) {
  if (typeof value == "string") return `'${value.replace(/[^ -~]|[%,']/g, escape)}'`;
  if (value?.length !== undefined) return Array.from(value, spelled).filter(Boolean).join(",");
  return `${value ?? "none"}`;
}

export const checksum = (numbers) => numbers.reduce((total, number) => (31 * total + number) % 1_000_000_007, 0);

/** JSON as Python reads it: floats are boxed, so that 1E2 stays one, and an integer too long for a number is a BigInt. */
export const parseJson = (text) =>
  JSON.parse(
    text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, number) => (number ? `{"#": "${number}"}` : token)),
    (_, value) => {
      const digits = value?.["#"];
      if (digits === undefined) return value;
      return /[.eE]/.test(digits) ? new Number(digits) : Number.isSafeInteger(+digits) ? +digits : BigInt(digits);
    },
  );

/** The arguments are parsed, and the wanted results are still text. */
export const parseCases = (file) =>
  file.split(/\r?\n/).flatMap((line, index) => {
    if (!line || line.startsWith("#")) return [];
    const [model, call, ...fields] = line.split("\t");
    const given = {};
    const wanted = {};
    for (const field of fields) {
      const key = field.slice(0, field.indexOf("="));
      const text = field.slice(key.length + 1);
      const items = text.split(",").filter(Boolean).map(item);
      if (key.startsWith("want.")) wanted[key.slice(5)] = text;
      else given[key] = LISTS.has(key) ? items : items[0];
    }
    return [{ number: index + 1, model, call, given, wanted }];
  });
