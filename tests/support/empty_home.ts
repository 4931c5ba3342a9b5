// Loaded before the library's tests and examples, so that one can list and write sessions without meeting real ones.
import { inHome } from "./forks.ts";
import { scratch } from "./scratch.ts";

inHome(scratch());
