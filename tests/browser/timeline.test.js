// The timeline page in a real browser, made by the real checker or from a GPU's record.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pageOf, pageOfRecord, phone, projector, scratch, startBrowser, tabIn } from "./pages.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await startBrowser();
after(() => browser.close());
const inTab = tabIn(browser);

/**
 * A test on one page, which must also raise no error and ask for nothing but itself.
 * @param {string} name
 * @param {() => string} makePage
 * @param {(page: Page) => Promise<void>} body
 */
function pageTest(name, makePage, body, viewport = { width: 1200, height: 900 }) {
  /** @type {(page: Page, trouble: string[]) => Promise<void>} */
  const visit = async (page, trouble) => {
    const address = makePage();
    page.on("console", (message) => trouble.push(message.text()));
    page.on("request", (request) => request.url() === address || trouble.push(request.url()));
    await page.goto(address);
    assert.deepEqual(trouble, []);
    await body(page);
  };
  test(name, () => inTab(viewport, visit));
}

/** @type {(page: Page, selector: string) => Promise<string>} */
const textOf = async (page, selector) => (await page.locator(selector).allTextContents()).join("|");

/** @type {(page: Page) => Promise<string>} running, waiting and finished */
const counts = (page) => textOf(page, "figcaption b");

/** @type {(page: Page, state: string) => Promise<number>} */
const barsDrawn = async (page, state) =>
  ((await page.getAttribute(`#marks .${state}`, "d")) ?? "").split("M").length - 1;

/** @type {(page: Page) => Promise<string>} the blocks that the current one points at */
const arrows = (page) =>
  page.$$eval(".arrow.current", (all) => all.map((one) => one.getAttribute("data-needs")).join(" "));

/** @type {(page: Page) => Promise<string[]>} the text of each wait, in order */
async function waitsOf(page) {
  /** @type {string[]} */
  const texts = [];
  await page.keyboard.press("Home");
  for (;;) {
    await page.keyboard.press("w");
    const text = await textOf(page, "#event");
    if (texts.includes(text)) return texts;
    texts.push(text);
  }
}

const [lab01, lab09, lab14] = [pageOf("run", "01"), pageOf("check", "09"), pageOf("run", "14")];

pageTest(
  "a deadlock",
  () => lab01,
  async (page) => {
    assert.match(await textOf(page, "#summary"), /deadlock \(not-resident\)/);
    assert.equal(await textOf(page, ".lane"), "SM 0|SM 1|SM 2|SM 3");
    assert.equal(await counts(page), "0|32|0");
    assert.equal(await textOf(page, "#queue span"), "32");
    assert.equal(await page.locator("#marks .arrow").count(), 32);
    assert.match(await textOf(page, "mark"), /spin_until/);

    await page.keyboard.press("Shift+ArrowLeft");
    assert.match(await textOf(page, "#event"), /block 0 .* waits, reading `arrived`/);
    assert.match(await textOf(page, "mark"), /spin_until/);
    await page.keyboard.press("Home");
    assert.equal(await counts(page), "1|0|0");
    assert.match(await textOf(page, "mark"), /__global__ void all_steps/);
    await page.keyboard.press("ArrowRight");
    assert.match(await textOf(page, "#event"), /^Event 2 of .* starts/);
    await page.keyboard.press("f");
    assert.match(await textOf(page, "#event"), /is stuck/);

    await page.locator(".label").getByText("5", { exact: true }).click();
    assert.match(await textOf(page, "#event"), /block 5 of/);

    // The first run is the grid that fits, where each wait is ended by another block.
    await page.locator("#runs button").first().click();
    assert.equal(await counts(page), "0|0|32");
    assert.equal(await page.isVisible("#queue"), false);
    await page.keyboard.press("Home");
    await page.keyboard.press("Shift+ArrowRight");
    assert.match(await textOf(page, "#event"), /block 0 .* waits for blocks 1–31\./);
    for (let i = 0; i < 18; i++) await page.keyboard.press("w");
    assert.match(await textOf(page, "#event"), /block 18 .* waits for blocks 19–31\./);
    assert.equal(await arrows(page), "19 20 21 22 23 24 25 26 27 28 29 30 31");
    await page.keyboard.press("End");
    assert.match(await textOf(page, "#event"), /finishes/);
    assert.match(await textOf(page, "mark"), /__global__ void all_steps/);
  },
);

pageTest(
  "a task that waits for one input and then for another",
  () => lab14,
  async (page) => {
    assert.match(await textOf(page, "#event"), /block 0 .* `finished\[136\]` = 0/);
    assert.equal(await textOf(page, "#queue span"), "128–475");

    await page.locator("#runs button").first().click();
    const waits = (await waitsOf(page)).filter((text) => text.includes(": block 0 "));
    assert.equal(waits.length, 2);
    assert.match(waits[0], /`finished\[3\]`\. It waits for block 3\./);
    assert.match(waits[1], /`finished\[4\]`\. It waits for block 4\./);

    // No arrow ever leads to a block that has finished.
    await page.keyboard.press("Home");
    const finished = new Set();
    for (let step = 0; step <= Number(await page.getAttribute("#slider", "max")); step++) {
      finished.add((await textOf(page, "#event")).match(/block (\d+) .* finishes/)?.[1]);
      for (const arrow of await page.locator("[data-needs]").all()) {
        assert.ok(!finished.has(await arrow.getAttribute("data-needs")));
      }
      await page.keyboard.press("ArrowRight");
    }
  },
);

pageTest(
  "a wait needs only the writes that it tests, and claims none if it cannot be followed",
  () => pageOf("check", "tests/browser/programs/needs.cu", "--seed", "1"),
  async (page) => {
    const waits = (await waitsOf(page)).join("\n");
    assert.match(waits, /block 0 of two_bits .* `words\[1\]`\. It waits for blocks 1, 3\./);
    assert.match(waits, /block 0 of until_a_deadline .* `words\[2\]`\.$/m);
  },
);

pageTest(
  "each side of a race is drawn inside its block, at its own time",
  () => lab09,
  async (page) => {
    assert.match(await textOf(page, "#event"), /turn 10: a race\. A came first, at turn 9: block 0 /);
    for (const scale of ["events", "time"]) {
      assert.match(await textOf(page, "#axis"), new RegExp(scale));
      const [a, b] = await page.$$eval(".side", (all) => all.map((one) => Number(one.getAttribute("cx"))));
      const bar = await page.$eval(".chosen", (one) => {
        const { x, width } = /** @type {SVGGraphicsElement} */ (one).getBBox();
        return { left: x, right: x + width };
      });
      assert.ok(bar.left - 0.01 <= a && a <= bar.right + 0.01 && a < b, `${scale}: ${a}, ${b}`);
      await page.keyboard.press("t");
    }
  },
);

/** @type {(page: Page) => Promise<string[]>} what stepping needs, and is cut off or too small */
const outOfView = (page) =>
  page.$$eval("#controls > :not([hidden]), #event, mark, .tag, .side, #axis span, figcaption span", (all) =>
    all.flatMap((one) => {
      const box = one.getBoundingClientRect();
      const frame = (one.closest("pre, #lanes") ?? document.body).getBoundingClientRect();
      const isInside =
        box.top >= Math.max(0, frame.top) - 5 &&
        box.bottom <= Math.min(innerHeight, frame.bottom + 5) &&
        box.right <= innerWidth;
      const smallest = innerWidth > 1000 ? 15 : 12.5;
      const isLarge = !one.textContent || parseFloat(getComputedStyle(one).fontSize) >= smallest;
      const isOneLine = !one.closest("#axis") || box.height < 25;
      return isInside && isLarge && isOneLine ? [] : [one.textContent ?? ""];
    }),
  );

for (const viewport of [projector, phone]) {
  for (const [lab, address] of Object.entries({ lab01, lab09, lab14 })) {
    pageTest(
      `${lab} keeps all that stepping needs in view, ${viewport.width} pixels wide`,
      () => address,
      async (page) => {
        if (viewport === projector) {
          assert.ok(await page.$eval("#lanes", (lanes) => lanes.scrollHeight <= lanes.clientHeight + 1));
        }
        for (const key of ["t", "t", "End", "Home", "w", "PageDown", "ArrowRight", "f"]) {
          assert.deepEqual(await outOfView(page), []);
          assert.ok((await page.locator("mark").count()) > 0);
          assert.ok((await page.locator(".tag, .side").count()) > 0);
          await page.keyboard.press(key);
        }
      },
      viewport,
    );
  }
}

const cannotPretend = process.env.SYNCLAB_BROWSER === "firefox" && "Firefox cannot be set to dark";

test("the page follows a dark setting", { skip: cannotPretend }, async () => {
  const page = await browser.newPage();
  await page.goto(lab01);
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await paper(), light);
});

const markup = "</script><!--<script><img src=x onerror=alert(1)>{{data}}";

function raceInAwkwardFile() {
  const file = path.join(scratch, "<b>é&amp;.cu");
  const lines = [
    "\uFEFF__device__ int word, seen;",
    "__global__ void clash() {",
    `  if (blockIdx.x == 0) word = 1;  // ${markup}`,
    "  if (blockIdx.x == 1) seen = word;",
    "}",
    "int main() { clash<<<2, 1>>>(); return cudaDeviceSynchronize(); }",
  ];
  fs.writeFileSync(file, lines.join("\r\n"));
  return pageOf("check", file);
}

pageTest(
  "both sides of a race, with markup in the source and path",
  raceInAwkwardFile,
  async (page) => {
    assert.match(await textOf(page, "#event"), /A came first, at turn 0: block 0 .* B is now: block 1 /);
    assert.equal(await textOf(page, ".side-name"), "A|B");
    assert.equal(
      await textOf(page, "mark"),
      `  if (blockIdx.x == 0) word = 1;  // ${markup}|  if (blockIdx.x == 1) seen = word;`,
    );
    assert.match(await page.title(), /<b>é&amp;\.cu$/);
    assert.equal(await page.locator("img, h1 b, h2 b").count(), 0);
  },
);

const chain = ["tests/browser/programs/chain.cu", "--seed", "1"];

pageTest(
  "4,000 blocks that finish",
  () => pageOf("check", ...chain),
  async (page) => {
    assert.equal(await counts(page), "0|0|4000");
    assert.equal(await barsDrawn(page, "finished"), 4000);
    for (let i = 0; i < 6; i++) await page.keyboard.press("+");
    assert.ok((await barsDrawn(page, "finished")) < 400);
    assert.match(await textOf(page, ".label"), /3992/);
  },
);

pageTest(
  "4,000 blocks that hang",
  () => pageOf("check", ...chain, "--", "hang"),
  async (page) => {
    assert.equal(await counts(page), "0|128|0");
    assert.equal(await textOf(page, "#queue h2"), "3872 never started");
  },
);

pageTest(
  "a program that does not compile",
  () => {
    fs.writeFileSync(path.join(scratch, "bad.cu"), "int main( {\n");
    return pageOf("check", path.join(scratch, "bad.cu"));
  },
  async (page) => {
    await page.keyboard.press("ArrowRight");
    assert.match(await textOf(page, "#summary"), /compile-error/);
    assert.match(await textOf(page, "#notes"), /nothing to draw/);
  },
);

const gpuDeadlock = () => pageOfRecord("01-lab", "labs/01-global-barrier/lab.cu");

pageTest("a deadlock on an H100", gpuDeadlock, async (page) => {
  assert.equal(await page.locator(".lane").count(), 132);
  assert.equal(await counts(page), "0|1056|0");
  assert.equal(await textOf(page, "#queue h2"), "1 never started");
  assert.match(await textOf(page, "#event"), /, 500\.\d+ ms: .* is stuck/);
  assert.match(await textOf(page, "mark"), /spin_until/);
});
