// What scripts/build.js writes, so that the sources check without a build.

declare module "*/dist/embedded.js" {
  const embedded: string;
  export default embedded;
}

declare module "*/dist/dottok.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
