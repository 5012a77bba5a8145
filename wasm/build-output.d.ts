// What scripts/build.js writes, so that the sources check without a build. Each gives its module in the form that the host
// can start.

declare module "*/dist/dottok.js" {
  export default function code(): Uint8Array | WebAssembly.Module;
}

declare module "*/dist/dottok-chat.js" {
  export default function code(): Uint8Array | WebAssembly.Module;
}

declare module "*/dist/dottok-constraints.js" {
  export default function code(): Uint8Array | WebAssembly.Module;
}

// What scripts/assemble.js adds: each model's name, and a way to its packed text and size.
declare module "*/dist/models.js" {
  const models: [name: string, () => Promise<{ default: [text: string, size: number] }>][];
  export default models;
}
