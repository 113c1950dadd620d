/** Where a test's output and baselines are. Baselines must be where Playwright looks for them, to the letter. */
import { createHash } from "node:crypto";
import { basename, dirname, extname, join, parse, relative, resolve } from "node:path";
import process from "node:process";
import type { FullProject } from "../config/full_config.ts";

export type SnapshotKind = "snapshot" | "screenshot" | "aria";

const BESIDE_FILE = "{snapshotDir}/{testFileDir}/{testFileName}-snapshots/{arg}";

/** Of ASCII, only letters, digits and `-` stay. */
export function toFileName(text: string): string {
  return text.replace(/[^a-zA-Z0-9\u0080-\uffff-]+/g, "-");
}

/** One that is too long gives up its middle for a hash of the whole. */
export function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const middle = `-${createHash("sha1").update(text).digest("hex").slice(0, 5)}-`;
  const start = Math.floor((length - middle.length) / 2);
  return text.slice(0, start) + middle + text.slice(start + middle.length - length);
}

export interface TestPlace {
  project: FullProject;
  configDir: string;
  file: string;
  titles: string[];
}

export function outputDirOf({ project, file, titles }: TestPlace, retry: number, repeat: number): string {
  const stem = relative(project.testDir, file).replace(/\.(spec|test)\.[cm]?[jt]sx?$/, "").replaceAll("/", "-");
  const parts = [shortened(`${stem}-${toFileName(titles.join(" "))}`, 60), toFileName(project.name)];
  return join(
    project.outputDir,
    [...parts, retry && `retry${retry}`, repeat && `repeat${repeat}`].filter(Boolean).join("-"),
  );
}

function endingOf(name: string): string {
  return name.endsWith(".aria.yml") ? ".aria.yml" : extname(name);
}

/** The baselines of one run of one test. */
export class Snapshots {
  readonly #counts = new Map<string, number>();

  /** @param suffix What `testInfo.snapshotSuffix` is by now. */
  constructor(readonly place: TestPlace, readonly suffix: () => string) {}

  #count(key: string, isTaken: boolean): number {
    const count = (this.#counts.get(key) ?? 0) + 1;
    if (isTaken) this.#counts.set(key, count);
    return count;
  }

  /**
   * @param given A name, the parts of a path, or for an unnamed one its ending alone.
   * @param isTaken An assertion is using it, so the next unnamed one has the next number.
   */
  pathOf(kind: SnapshotKind, given: string | string[] | { ending: string }, isTaken: boolean): string {
    if (Array.isArray(given)) return this.#fill(kind, join(...given));
    if (typeof given === "string") {
      const ending = endingOf(given);
      return this.#fill(kind, toFileName(given.slice(0, given.length - ending.length)) + ending);
    }
    const numbered = [...this.place.titles, this.#count(kind === "aria" ? kind : "other", isTaken)].join(" ");
    return this.#fill(kind, toFileName(shortened(numbered, 100)) + given.ending);
  }

  #fill(kind: SnapshotKind, name: string): string {
    const {
      project: { expect, snapshotPathTemplate, testDir, snapshotDir, name: projectName },
      configDir,
      file,
      titles,
    } = this.place;
    const own = { screenshot: expect.toHaveScreenshot, aria: expect.toMatchAriaSnapshot, snapshot: undefined }[kind];
    const usual = `${BESIDE_FILE}${kind === "aria" ? "" : "{-projectName}{-snapshotSuffix}"}{ext}`;
    const [testFilePath, ext] = [relative(testDir, file), endingOf(name)];
    const tokens: Record<string, string> = {
      ...{ testDir, snapshotDir, testFilePath, ext, platform: process.platform, snapshotSuffix: this.suffix() },
      ...{ projectName: toFileName(projectName), testName: toFileName(titles.join(" ")) },
      testFileDir: dirname(testFilePath).replace(/^\.$/, ""),
      testFileName: basename(file),
      testFileBaseName: parse(file).name,
      arg: name.slice(0, name.length - ext.length),
    };
    const path = (own?.pathTemplate ?? snapshotPathTemplate ?? usual).replace(
      /\{(\W?)(\w+)\}/g,
      (whole, before, token) => !Object.hasOwn(tokens, token) ? whole : tokens[token] ? before + tokens[token] : "",
    );
    return resolve(configDir, path);
  }
}
