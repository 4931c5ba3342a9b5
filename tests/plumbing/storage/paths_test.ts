import assert from "node:assert/strict";
import {
  absolute,
  basename,
  comparable,
  isInside,
  isSamePath,
  join,
  realPath,
} from "../../../plumbing/storage/paths.ts";
import { scratch } from "../../support/scratch.ts";

const WINDOWS = Deno.build.os === "windows";

Deno.test("a backslash separates folders on Windows, and is part of a name elsewhere", () => {
  assert.equal(join("a\\b", "c"), WINDOWS ? "a/b/c" : "a\\b/c");
  assert.equal(basename(absolute("a\\b")), WINDOWS ? "b" : "a\\b");
});

Deno.test("paths compare without case on Windows and macOS", () => {
  assert.equal(comparable("C:\\Work\\App", "windows"), comparable("c:/work/app", "windows"));
  assert.equal(comparable("/Users/Cafe\u0301", "darwin"), comparable("/users/caf\u00e9", "darwin"));
  assert.notEqual(comparable("/home/App", "linux"), comparable("/home/app", "linux"));
});

Deno.test("a folder holds what is below it, not what merely starts like it", () => {
  assert(isInside("/a/b/c", "/a/b") && isInside("/a", "/"));
  assert(!isInside("/a/bc", "/a/b") && !isInside("/a/b", "/a/b"));
});

Deno.test("a path that is partly gone still has one real form", () => {
  using home = scratch();
  assert.equal(realPath(`${home.mkdir("a")}/../gone/too`), home.join("gone/too"));
  assert(isSamePath(`${home.path}/a/`, home.join("a")));
});
