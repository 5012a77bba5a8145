import assert from "node:assert/strict";
import { TokError } from "dottok";

const isOneLine = (pattern) => (error) => {
  assert.ok(error instanceof TokError, error);
  assert.match(error.message, pattern);
  assert.doesNotMatch(error.message, /\n/);
  return true;
};

export const refuses = (call, pattern) => assert.throws(call, isOneLine(pattern), `${call}`);
export const rejects = (promise, pattern) => assert.rejects(promise, isOneLine(pattern));
