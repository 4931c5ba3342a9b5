// node .ci/align_sections.mjs FILE.exe
// Pads a Windows program's sections to page boundaries. Wine then maps it, where it would read all of it at each start.
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { argv } from "node:process";

const PAGE = 4096, SECTION_HEADER = 40;
const old = readFileSync(argv[2]), header = old.readUInt32LE(60), optional = header + 24;
const [fileAlignment, imageSize, headersSize] = [36, 56, 60].map((offset) => optional + offset);
const table = optional + old.readUInt16LE(header + 20), count = old.readUInt16LE(header + 6);

const aligned = Buffer.alloc(old.readUInt32LE(imageSize));
old.copy(aligned, 0, 0, old.readUInt32LE(headersSize));
aligned.writeUInt32LE(PAGE, fileAlignment);
aligned.writeUInt32LE(PAGE, headersSize);
for (let section = table; section < table + count * SECTION_HEADER; section += SECTION_HEADER) {
  const [address, size, position] = [12, 16, 20].map((offset) => old.readUInt32LE(section + offset));
  old.copy(aligned, address, position, position + size);
  aligned.writeUInt32LE(Math.ceil(size / PAGE) * PAGE, section + 16);
  aligned.writeUInt32LE(address, section + 20);
}
writeFileSync(argv[2], aligned);
