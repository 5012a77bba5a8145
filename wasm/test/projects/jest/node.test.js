/** @jest-environment node */

require("./suite.js");

test("runs in node", () => expect(typeof document).toBe("undefined"));
