import { report } from "../../report.js";

export const runtime = "nodejs";

export const GET = async (request) => new Response(await report(new URL("/smollm2.tok.gz", request.url)));
