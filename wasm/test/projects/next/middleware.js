import { report } from "./report.js";

export const config = { matcher: "/middleware" };

export const middleware = async (request) => new Response(await report(new URL("/smollm2.tok", request.url).href));
