// Loaded before each example of a doc comment, so that one can list and write sessions without meeting real ones.
import { inHome } from "./forks.ts";
import { scratch } from "./scratch.ts";

inHome(scratch());
