// node open_page.js CHROMIUM PAGE: prints the time from navigation until the timeline is painted.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, file] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("#timeline .lanes canvas[width]");
  console.log(`ms ${Math.round(await page.evaluate("performance.now()"))}`);
} finally {
  await browser.close();
}
