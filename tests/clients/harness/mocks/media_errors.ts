const MAGIC = {
  "image/png": "\x89PNG",
  "image/jpeg": "\xff\xd8\xff",
  "image/gif": "GIF8",
  "image/webp": "RIFF",
  "application/pdf": "%PDF-",
};

const bytesOf = (base64: string) => Buffer.from(base64, "base64").toString("latin1");

/** The type of base64 data, if it is whole and one that the APIs take. */
export function typeOfData(base64: string): string | undefined {
  const bytes = bytesOf(base64), type = Object.keys(MAGIC).find((type) => bytes.startsWith(MAGIC[type]));
  return type === "image/png" && !bytes.includes("IEND") ? undefined : type;
}

/** Why the Messages API would refuse an image or a document. */
export function* mediaErrors({ type, source }) {
  if (source?.type !== "base64") return;
  const actual = typeOfData(source.data);
  if (type === "document") {
    if (actual !== "application/pdf") yield "The PDF specified was not valid";
    if (bytesOf(source.data).split(/\/Type\s*\/Page\b/).length > 601) {
      yield "A maximum of 600 PDF pages may be provided";
    }
  } else if (source.data.length > 10 * 2 ** 20) yield "image exceeds 10 MB maximum";
  else if (!actual?.startsWith("image/")) yield "Could not process image";
  else if (actual !== source.media_type) yield `Image does not match the provided media type ${source.media_type}`;
}
