// The host's types, spelled so that they need neither the DOM's declarations nor a recent TypeScript.

/// <reference lib="es2020" />

// From TypeScript 5.7 these are `Uint8Array<ArrayBuffer>` and so on, which earlier versions can't parse.
export type Uint8s = ReturnType<Uint8Array["slice"]>;
export type Uint32s = ReturnType<Uint32Array["slice"]>;
export type Int32s = ReturnType<Int32Array["slice"]>;
export type BigInt64s = ReturnType<BigInt64Array["slice"]>;

export type Bytes = ArrayBufferLike | ArrayBufferView;

/** A URL, a `Response`, a `Blob` or bytes, gzipped or not. In Node, Deno and Bun, also a file's path. */
export type Source = string | { readonly href: string } | { arrayBuffer(): Promise<ArrayBufferLike> } | Bytes;

/** A `WebAssembly.Module`, which has no members. */
export type CompiledModule = object;
