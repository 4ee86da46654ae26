// The built book, opened from the disk: its source pages, its search, and a phone's screen.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { build, phone, projector, root, startBrowser, tabIn } from "./pages.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await startBrowser();
after(() => browser.close());
const inTab = tabIn(browser);

const book = path.join(build, "book");

/** @type {(name: string) => string} */
const readPage = (name) => fs.readFileSync(path.join(book, name), "utf8");

/** @type {(folder: string) => string[]} a handout has no solutions */
const filesIn = (folder) =>
  fs.existsSync(path.join(root, folder))
    ? fs.readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" })
        .map((name) => path.join(folder, name))
        .filter((name) => /\.(cu|cuh|hpp|json)$/.test(name))
    : [];

/**
 * @param {string} name
 * @param {{width: number, height: number}} viewport
 * @param {(page: Page) => Promise<void>} body
 */
const onPage = (name, viewport, body) =>
  inTab(viewport, async (page) => {
    await page.goto(pathToFileURL(path.join(book, name)).href);
    await body(page);
  });

/** @type {(page: Page, words: string) => Promise<string[]>} the results' addresses */
async function search(page, words) {
  if (!(await page.isVisible("#mdbook-searchbar"))) await page.click("#mdbook-search-toggle");
  await page.waitForFunction(() => !document.querySelector(".searching"));
  await page.fill("#mdbook-searchbar", words);
  await page.keyboard.press("End");
  await page.waitForSelector(`#mdbook-searchresults-header:has-text("'${words}'")`);
  return page.$$eval("#mdbook-searchresults a", (all) => all.map((one) => one.getAttribute("href") ?? ""));
}

test("each file of a lab or a solution is linked from its lesson or its debrief", () => {
  for (const file of [...filesIn("labs"), ...filesIn("solutions")]) {
    const [folder, lab, ...rest] = file.split("/");
    const from = folder === "labs" ? `docs/course/${lab}.html` : `solutions/${lab}/debrief.html`;
    const link = folder === "labs" ? `../../${file}` : rest.join("/");
    assert.ok(readPage(from).includes(`href="${link}.html"`), file);
    assert.match(readPage(`${file}.html`), /<code class="language-/);
  }
  for (const file of filesIn("common/include")) assert.match(readPage(`${file}.html`), /language-cpp/);
});

test("the index holds no hint and no solution's name", () => {
  const index = readPage(fs.readdirSync(book).find((name) => name.startsWith("searchindex")) ?? "");
  assert.match(index, /barrier/);
  assert.doesNotMatch(index, /Hint [123]/);
  for (const file of filesIn("solutions")) {
    const name = path.basename(file, ".cu");
    assert.ok(!index.includes(`${name}.cu `), name);
  }
  assert.doesNotMatch(index, /split_kernels|sense_reversal|two_lattices/);
});

for (const viewport of [projector, phone]) {
  test(`a lesson leads to its source, highlighted, ${viewport.width} pixels wide`, () =>
    onPage("docs/course/01-global-barrier.html", viewport, async (page) => {
      await page.click("main a:has-text('lab.cu')");
      await page.waitForSelector("main .hljs-keyword");
      const source = fs.readFileSync(path.join(root, "labs/01-global-barrier/lab.cu"), "utf8");
      assert.equal(await page.textContent("main pre code"), source);
    }));

  test(`a CUDA name leads to the page that explains it, ${viewport.width} pixels wide`, () =>
    onPage("docs/course/primer.html", viewport, async (page) => {
      for (const [words, wanted] of Object.entries({
        syncthreads: "promises.html#memory",
        "__syncthreads()": "promises.html#memory",
        this_grid: "06-grid-sync",
        "cg::this_grid": "06-grid-sync",
        cudaLaunchCooperativeKernel: "05-occupancy",
        threadfence_block: "12-lock",
        "grid.sync": "06-grid-sync",
        cudaStreamWaitEvent: "10-stream-order.html#the-tools",
      })) {
        const results = await search(page, words);
        assert.ok(results[0].includes(wanted), `${words}: ${results[0]}`);
        if (words === "grid.sync") assert.match(results[1], /my-kernel-hangs/);
      }
      assert.doesNotMatch((await page.textContent("#mdbook-searchresults")) ?? "", /played/);
    }));
}

test("on a phone no table of the course is cut off", async () => {
  for (const name of ["my-kernel-hangs", "promises", "which-tool", "names"]) {
    await onPage(`docs/course/${name}.html`, phone, async (page) => {
      const edges = await page.$$eval("main td", (all) => all.map((one) => one.getBoundingClientRect().right));
      assert.ok(edges.length > 0 && Math.max(...edges) <= phone.width, name);
    });
  }
});

test("on a phone a diagram can be shown at its own size", () =>
  onPage("docs/course/01-global-barrier.html", phone, async (page) => {
    const width = () => page.$eval("main img[src$=svg]", (image) => image.getBoundingClientRect().width);
    assert.ok((await width()) < phone.width);
    await page.click(".picture:has([src$=svg]) + button");
    assert.equal(await width(), 720);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }));
