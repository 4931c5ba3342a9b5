export const newId = (prefix: string) => `${prefix}_${crypto.getRandomValues(new Uint8Array(12)).toHex()}`;
