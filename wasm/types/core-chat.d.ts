// For a module from `dottok build --features chat,constraints`, opened by `dottok/core`.

export * from "./chat.js";
export * from "./constraints.js";
