// Renders a template once, following trust through each operation. Marker characters would be simpler, but real
// templates trim, test and split what they are given.

import { Environment, Interpreter, Template } from "@huggingface/jinja";
import { characters, isTrusted, join, marked, split, strip } from "./marked-text.js";
import { fromCaller, isString, listValue, mapStrings, newValue, print, stringValue } from "./values.js";

/** @import { Marked } from "./marked-text.js" */
/** @import { Value } from "./values.js" */
/** @typedef {{ type: string, [field: string]: any }} Node */

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const RANGE_LENGTH_MAX = 100_000;

const GLOBALS = {
  true: true,
  false: false,
  none: null,
  True: true,
  False: false,
  None: null,
  raise_exception: (/** @type {string} */ message) => {
    throw message;
  },
  range: (/** @type {number[]} */ ...limits) => {
    const [start, stop, step = 1] = limits.length > 1 ? limits : [0, limits[0]];
    const length = Math.ceil((stop - start) / step);
    if (!(length <= RANGE_LENGTH_MAX)) throw "the range is too large";
    return Array.from({ length }, (_, index) => start + index * step);
  },
  strftime_now: (/** @type {string} */ format) => new Template("{{ strftime_now(format) }}").render({ format }),
};

/**
 * The interpreter looks inside instances of its own node classes only, so a new node borrows the class of an old one.
 * @type {(model: Node, fields: Node) => Node}
 */
const newNode = (model, fields) => Object.assign(Object.create(Object.getPrototypeOf(model)), fields);

/**
 * Sends all of a block's output through "Print" nodes, because the interpreter would join it as plain strings.
 * @type {(block: Node[]) => Node[]}
 */
const rewrite = (block) =>
  block.map((node) => {
    for (const field of ["body", "alternate", "defaultBlock"]) node[field] &&= rewrite(node[field]);
    const captured = newNode(node, { type: "Capture", body: node.body });
    if (node.type == "Set") node.value ??= captured;
    if (["Set", "If", "For", "Macro", "Comment", "Break", "Continue"].includes(node.type)) return node;
    if (node.type == "FilterStatement") {
      node = newNode(node, { type: "FilterExpression", operand: captured, filter: node.filter });
    }
    return newNode(node, { type: "Print", value: node });
  });

/** @type {(value: Value) => Node} */
const known = (value) => ({ type: "Known", value });

/**
 * A filter or method that needs no help from the interpreter, or undefined.
 * @type {(name: string, operand: Value, values: Value[]) => Marked | Marked[] | undefined}
 */
const applyDirectly = (name, operand, values) => {
  const [first, second, third] = values.map((value) => value.value ?? undefined);
  if (name == "string") return print(operand);
  if (name == "join" && Array.isArray(operand.value)) return join(operand.value.map(print), values.map(print)[0]);
  if (name == "trim") return strip(print(operand), true, true, first);
  if (!isString(operand)) return;
  const source = print(operand);
  if (/^[lr]?strip$/.test(name)) return strip(source, name != "rstrip", name != "lstrip", first);
  if (name == "split" && first !== "") return split(source, first, second ?? -1);
  if (name == "replace" && first && isString(values[1]))
    return join(split(source, first, third ?? -1), print(values[1]));
};

class TrustInterpreter extends Interpreter {
  /** @type {Marked[]} */
  #printed = [];

  /** @type {(node: Node | undefined, scope: Environment) => any} */
  evaluate(node, scope) {
    switch (node?.type) {
      case "Known":
        return node.value;
      case "StringLiteral":
        return stringValue(marked(node.value, true));
      case "Print":
        this.#printed.push(print(this.evaluate(node.value, scope)));
        return newValue(null);
      case "Capture":
        return this.#capture({ type: "Program", body: node.body }, scope);
      case "CallStatement":
        return this.#capture(node, scope);
      case "CallExpression":
        return this.#call(node, scope);
      case "FilterExpression":
        return this.#filter(node, scope);
      case "MemberExpression":
        return this.#member(node, scope);
      case "BinaryExpression":
        return this.#binary(node, scope);
      default:
        return super.evaluate(node, scope);
    }
  }

  /**
   * What the node prints, as a macro or a block does; else its value.
   * @type {(node: Node, scope: Environment) => Value}
   */
  #capture(node, scope) {
    const outer = this.#printed;
    this.#printed = [];
    try {
      const value = super.evaluate(node, scope);
      return this.#printed.length ? stringValue(join(this.#printed)) : value;
    } finally {
      this.#printed = outer;
    }
  }

  /** @type {(node: Node, scope: Environment) => Value} */
  #binary(node, scope) {
    const operator = node.operator.value;
    if (operator != "+" && operator != "~") return super.evaluate(node, scope);
    const sides = [this.evaluate(node.left, scope), this.evaluate(node.right, scope)];
    if (operator == "~" || sides.every(isString)) return stringValue(join(sides.map(print)));
    if (sides.some(isString)) throw `cannot add ${sides[0].type} and ${sides[1].type}`;
    return super.evaluate(newNode(node, { ...node, left: known(sides[0]), right: known(sides[1]) }), scope);
  }

  /** @type {(node: Node, scope: Environment) => Value} */
  #member(node, scope) {
    const object = this.evaluate(node.object, scope);
    /** @type {(from: Value) => Value} */
    const select = (from) => super.evaluate(newNode(node, { ...node, object: known(from) }), scope);
    if (!isString(object)) return select(object);
    if (node.property.type == "SliceExpression") {
      // A slice picks the same items from the list of characters, without looking at them.
      return stringValue(join(select(listValue(/** @type {any} */ (characters(print(object))))).value));
    }
    const index = (node.computed ? this.evaluate(node.property, scope) : node.property).value;
    if (typeof index != "number") return select(object);
    const character = characters(print(object)).at(index);
    return character ? stringValue(character) : newValue(undefined);
  }

  /** @type {(node: Node, scope: Environment) => Value} */
  #call(node, scope) {
    const { callee } = node;
    if (callee.type != "MemberExpression") return this.#capture(node, scope);
    const object = this.evaluate(callee.object, scope);
    const withObject = (/** @type {Value} */ value) => ({ ...node, callee: { ...callee, object: known(value) } });
    if (!isString(object) || callee.computed) return this.#capture(withObject(object), scope);
    return this.#apply(callee.property.value, object, node.args, withObject, scope);
  }

  /** @type {(node: Node, scope: Environment) => Value} */
  #filter(node, scope) {
    const { filter } = node;
    const withOperand = (/** @type {Value} */ value) => ({ ...node, operand: known(value) });
    const operand = this.evaluate(node.operand, scope);
    return this.#apply((filter.callee ?? filter).value, operand, filter.args ?? [], withOperand, scope);
  }

  /**
   * Applies a filter or a string's method.
   * @type {(name: string, operand: Value, args: Node[], nodeFor: (operand: Value) => Node, scope: Environment) => Value}
   */
  #apply(name, operand, args, nodeFor, scope) {
    const isPositional = args.every((argument) => !/Keyword|Spread/.test(argument.type));
    const values = isPositional ? args.map((argument) => this.evaluate(argument, scope)) : [];
    const direct = isPositional && applyDirectly(name, operand, values);
    if (direct) return Array.isArray(direct) ? listValue(direct.map(stringValue)) : stringValue(direct);

    /** @type {Value} */
    const result = super.evaluate(nodeFor(operand), scope);
    if (name == "tojson") {
      // In a twin that has only the trusted strings, the string literals stand in the same order.
      const twin = mapStrings(operand, (source) => (isTrusted(source) ? "trusted" : ""));
      return stringValue(markJson(result.value, `${super.evaluate(nodeFor(twin), scope).value}`));
    }
    if (!isString(operand) || !isString(result) || name == "default" || name == "safe") return result;
    const source = print(operand);
    if (isPositional && [source, ...values.map(print)].every(isTrusted)) return stringValue(marked(result.value, true));
    const keepsPlaces = /^(upper|lower|title|capitalize)$/.test(name) && changesCaseInPlace(source.text);
    return keepsPlaces ? stringValue({ text: result.value, mask: source.mask }) : result;
  }
}

/** @type {(text: string) => boolean} */
const changesCaseInPlace = (text) =>
  text.toUpperCase().length == text.length && text.toLowerCase().length == text.length;

/** @type {(json: string, twin: string) => Marked} */
const markJson = (json, twin) => {
  const twins = twin.match(JSON_STRING) ?? [];
  let mask = "";
  [...json.matchAll(JSON_STRING)].forEach(({ 0: literal, index }, position) => {
    // A key is the same in both.
    if (twins[position] == '"trusted"' && literal != twins[position]) {
      mask = mask.padEnd(index + 1, "0").padEnd(index + literal.length - 1, "1");
    }
  });
  return { text: json, mask: mask.padEnd(json.length, "0") };
};

/**
 * Every string in the variables is untrusted, unless it is a `Trusted`.
 * @type {(source: string) => (variables: Record<string, unknown>) => Marked}
 */
export const compile = (source) => {
  // Jinja2 reads every kind of line end in a template as a line feed.
  const body = rewrite(new Template(source.replace(/\r\n?/g, "\n")).parsed.body);
  return (variables) => {
    const scope = new Environment();
    for (const [name, data] of Object.entries({ ...GLOBALS, ...variables })) {
      scope.setVariable(name, /** @type {any} */ (fromCaller(data)));
    }
    return print(new TrustInterpreter(scope).evaluate({ type: "Capture", body }, scope));
  };
};
