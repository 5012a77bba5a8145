export * from "./chat-core.js";
