import { chromium } from "playwright-core";

/** A browser that can reach loopback and nothing else. The Python side finds the program. */
export const launch = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
