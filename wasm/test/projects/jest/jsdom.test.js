/** @jest-environment jsdom */

require("./suite.js");

test("runs in jsdom", () => expect(typeof document).toBe("object"));
