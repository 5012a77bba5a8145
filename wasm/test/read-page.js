// Opens a URL in Chromium, and prints the page's <output> once it has one.

import { launch } from "./chromium.js";

const browser = await launch();
try {
  const page = await browser.newPage();
  page.on("pageerror", (error) => console.error(error));
  await page.goto(process.argv[2]);
  console.log(await page.locator("output:not(:empty)").textContent({ timeout: 120_000 }));
} finally {
  await browser.close();
}
