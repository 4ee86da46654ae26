// The game in the built book, on a phone's screen, opened from the disk.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { build, root, startBrowser, tabIn } from "./pages.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await startBrowser();
after(() => browser.close());
const inTab = {
  light: tabIn(browser, { colorScheme: "light", hasTouch: true }),
  dark: tabIn(browser, { colorScheme: "dark", hasTouch: true }),
};

const lessons = path.join(build, "book/docs/course");
const labs = ["01", "02", "04", "07", "09", "10", "11", "13", "14", "16", "17"];

/** @type {(lab: string) => string} */
const fileOf = (lab) =>
  `labs/${fs.readdirSync(path.join(root, "labs")).find((name) => name.startsWith(lab))}/lab.cu`;

/**
 * @param {string} lab
 * @param {"light" | "dark"} colorScheme
 * @param {(page: Page) => Promise<void>} body
 */
const inLesson = (lab, colorScheme, body) =>
  inTab[colorScheme]({ width: 390, height: 800 }, async (page, trouble) => {
    const lesson = fs.readdirSync(lessons).find((name) => name.startsWith(lab)) ?? "";
    page.on("request", (request) => request.url().startsWith("file:") || trouble.push(request.url()));
    await page.goto(pathToFileURL(path.join(lessons, lesson)).href);
    await page.waitForSelector(".game-move");
    await body(page);
  });

/** @type {(page: Page) => Promise<string | null>} */
const outcome = (page) => page.getAttribute(".game-status", "data-outcome");

/** @type {(page: Page) => Promise<boolean>} */
const fitsTheScreen = (page) =>
  page.$eval(".synclab-game", (game) => game.scrollWidth <= game.clientWidth && game.clientWidth <= 390);

for (const lab of labs) {
  test(`lab ${lab} is won by touch, with the checker's own moves`, () =>
    inLesson(lab, "light", async (page) => {
      assert.ok(fs.statSync(path.join(build, `book/game/${lab}.js`)).size < 500_000);
      const solved = execFileSync(path.join(build, "tests/test-runner"), ["play", fileOf(lab), "--solve"], { encoding: "utf8" });
      for (const move of solved.trim().split("\n")) {
        assert.equal(await outcome(page), "playing");
        assert.ok(await fitsTheScreen(page));
        await page.tap(`[data-move="${move}"]`);
      }
      assert.equal(await outcome(page), "failed");
      assert.match((await page.textContent(".game-status")) ?? "", /The missing promise/);
    }));
}

test("lab 13 is lost by starting its blocks in order, and undo takes that back", () =>
  inLesson("13", "light", async (page) => {
    while ((await outcome(page)) === "playing") {
      const steps = page.locator('[data-move^="step"]');
      await ((await steps.count()) > 0 ? steps : page.locator(".game-move")).first().tap();
    }
    assert.equal(await outcome(page), "passed");
    await page.tap(".game-undo");
    assert.equal(await outcome(page), "playing");
    await page.tap(".game-restart");
    assert.equal(await page.locator('[data-move^="start"]').count(), 3);
  }));

test("hints and the keyboard win in the dark, in the theme's colours", () =>
  inLesson("04", "dark", async (page) => {
    const colours = await page.$eval(".game-move", (button) =>
      [button, document.documentElement].map((one) => getComputedStyle(one).backgroundColor),
    );
    assert.equal(colours[0], colours[1]);
    assert.notEqual(colours[0], "rgb(255, 255, 255)");

    await page.focus(".game-move");
    for (let moves = 0; moves < 20 && (await outcome(page)) === "playing"; ++moves) {
      while ((await page.locator(".game-hint:focus").count()) === 0) await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await page.keyboard.press("Enter");
    }
    assert.equal(await outcome(page), "failed");
  }));

test("a block that cannot move says why", () =>
  inLesson("01", "light", async (page) => {
    await page.tap('[data-move="start 1.0"]');
    await page.tap('[data-move="start 1.1"]');
    await page.tap(".game-stuck");
    assert.match((await page.textContent(".game-status")) ?? "", /Block 1\.2 has no room/);
  }));
