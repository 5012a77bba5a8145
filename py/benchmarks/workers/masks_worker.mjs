// For benchmarks/masks.py: prints the seconds of each mask, for dottok and for web-xgrammar.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const job = JSON.parse(readFileSync(0, "utf8"));
const source = (path) => import(pathToFileURL(`${job.ours}/src/${path}`));
const { fromBytes } = await source("core.js");
const { addOn } = await source("add-ons/starting.js");
const { createMatcher } = await source("constraints/matcher.js");

// The peer is a script for pages, in a package that says it is a module.
const folder = `${job.peer}/node_modules/@mlc-ai/web-xgrammar/lib`;
const peer = {};
const script = readFileSync(`${folder}/index.js`, "utf8");
new Function("exports", "module", "require", "__filename", "__dirname", script)(
  peer,
  { exports: peer },
  createRequire(`${folder}/`),
  `${folder}/index.js`,
  folder,
);

// This is dottok/constraints, with the module from a file.
const tok = fromBytes(readFileSync(job.tok), readFileSync(job.module));
const engine = addOn(() => readFileSync(job.constraintsModule))(tok);
const words = new Uint32Array(Math.ceil(tok.vocabSize / 32));
const names = Array.from({ length: tok.vocabSize }, (_, id) =>
  tok.idToToken(id),
);
const info = await peer.TokenizerInfo.createTokenizerInfo(
  names,
  "byte_level",
  false,
  names.length,
  [job.stopId],
);
const compiler = await peer.GrammarCompiler.createGrammarCompiler(info, false);

/** The seconds of each mask, with new matchers. */
async function round(schema, grammar, ids) {
  const ours = createMatcher(engine, { jsonSchema: schema });
  const theirs = await peer.GrammarMatcher.createGrammarMatcher(grammar);
  const pairs = [];
  for (const id of ids) {
    const start = performance.now();
    ours.fillMask(words);
    const middle = performance.now();
    await theirs.getNextTokenBitmask();
    pairs.push([(middle - start) / 1000, (performance.now() - middle) / 1000]);
    if (!ours.accept(id)) throw new Error("the mask differs from Python's");
    if (!theirs.acceptToken(id)) break;
  }
  theirs.dispose();
  return pairs;
}

// Node has no clock of a thread's CPU time, so a mask counts with the least of a few rounds.
const ROUND_COUNT = 3;
const sides = [[], []];
for (const { schema, runs } of job.cases) {
  const grammar = await compiler.compileJSONSchema(JSON.stringify(schema), true, 2, undefined, false).catch(() => null);
  for (const ids of grammar ? runs : []) {
    const rounds = [];
    while (rounds.length < ROUND_COUNT) rounds.push(await round(schema, grammar, ids));
    for (const at of rounds[0].keys()) {
      sides.forEach((side, index) => side.push(Math.min(...rounds.map((pairs) => pairs[at][index]))));
    }
  }
  grammar?.dispose();
}
console.log(JSON.stringify(sides));
