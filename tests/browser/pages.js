// Makes timeline pages with the built programs, and starts the browser that opens them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { chromium, firefox } from "playwright-core";

export const root = path.resolve(import.meta.dirname, "../..");
export const build = process.env.SYNCLAB_BUILD_DIR ?? path.join(root, "build");

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "synclab é "));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

let pageCount = 0;
const newPage = () => path.join(scratch, `${++pageCount}.html`);

/**
 * The address of the page that a synclab command writes.
 * @param {string} command
 * @param {string[]} words
 */
export function pageOf(command, ...words) {
  const page = newPage();
  const all = [command, "--device", "virtual", "--html", page, ...words];
  const ran = spawnSync(path.join(build, "bin/synclab"), all, { cwd: root, encoding: "utf8" });
  if (!fs.existsSync(page)) throw new Error(`no page: ${ran.error ?? ran.stdout + ran.stderr}`);
  return pathToFileURL(page).href;
}

/**
 * The same for one of the runs in records/.
 * @param {string} name
 * @param {string} source
 */
export function pageOfRecord(name, source) {
  const page = newPage();
  const packed = fs.readFileSync(path.join(import.meta.dirname, `records/${name}.jsonl.gz`));
  fs.writeFileSync(`${page}.jsonl`, gunzipSync(packed));
  const words = [`${page}.jsonl`, source, "an NVIDIA H100", "132"];
  const options = { cwd: root, maxBuffer: 2 ** 28 };
  fs.writeFileSync(page, execFileSync(path.join(build, "tests/draw-record"), words, options));
  return pathToFileURL(page).href;
}

export const projector = { width: 1280, height: 720 };
export const phone = { width: 390, height: 664 };

/**
 * Visits pages in one tab, since opening a tab takes longer than most tests. It is left after a
 * failure, so that the next test starts afresh. A visit fails if the page raises an error, or if
 * `body` adds anything to `trouble`.
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export function tabIn(browser, options = {}) {
  /** @type {import("playwright-core").Page | undefined} */
  let kept;
  /** @type {(viewport: {width: number, height: number}, body: (page: import("playwright-core").Page, trouble: string[]) => Promise<void>) => Promise<void>} */
  return async (viewport, body) => {
    const page = kept ?? (await browser.newPage({ ...options, viewport }));
    kept = undefined;
    await page.setViewportSize(viewport);
    /** @type {string[]} */
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    await body(page, trouble);
    assert.deepEqual(trouble, []);
    page.removeAllListeners();
    kept = page;
  };
}

export function startBrowser() {
  const executablePath = process.env.SYNCLAB_FIREFOX;
  if (process.env.SYNCLAB_BROWSER === "firefox") {
    // Later versions of playwright-core than ours send commands that Firefox ESR does not know.
    return firefox.launch({ channel: "moz-firefox", executablePath });
  }
  return chromium.launch({
    executablePath:
      process.env.SYNCLAB_CHROMIUM ??
      execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-sync", "--disable-lcd-text"],
  });
}
