// What scripts/build.js writes, so that the sources check without a build. Each gives its module in the form that the host
// can start.

declare module "*/dist/module.js" {
  export default function code(): Uint8Array | WebAssembly.Module;
}

declare module "*/dist/chat-module.js" {
  export default function code(): Uint8Array | WebAssembly.Module;
}
