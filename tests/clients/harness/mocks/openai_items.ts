export const OUTPUT_OF = {
  function_call: "function_call_output",
  custom_tool_call: "custom_tool_call_output",
  local_shell_call: "function_call_output",
};

export const seal = (id) => btoa(`sealed:${id}`);

/** The id that this mock sealed into `blob`, if it did. */
export const unseal = (blob) => /^sealed:(.+)$/.exec(Buffer.from(blob, "base64").toString())?.[1];

export const textOf = (content) =>
  typeof content === "string"
    ? content
    : (content ?? []).map((p) => p.text ?? p.encrypted_content ?? `[${p.type}]`).join("\n");
