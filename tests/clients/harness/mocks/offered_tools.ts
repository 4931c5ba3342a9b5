const OTHER_NAMES = {
  Bash: ["bash", "shell"],
  Read: ["read", "view"],
  Write: ["write", "create"],
  Edit: ["edit"],
  Agent: ["task", "subagent"],
};

/** The script calls Claude Code's tools. This respells a call for another client, going by the tools that it offers. */
export function asOffered(block, tools) {
  const offered = (name) => tools.find((tool) => tool.name === name);
  const tool = block.type === "tool_use" && !offered(block.name) && OTHER_NAMES[block.name]?.map(offered).find(Boolean);
  if (!tool) return block;
  const { file_path, content, old_string, new_string } = block.input;
  const spellings = {
    ...block.input,
    ...{ path: file_path, filePath: file_path, file_text: content },
    ...{ oldString: old_string, newString: new_string, old_str: old_string, new_str: new_string },
    ...{ subagent_type: "general", agent: "general", agent_type: "general-purpose" },
    name: offered("view") && "child",
  };
  const input = Object.entries(spellings).filter(([key, value]) => value && key in tool.input_schema.properties);
  return { ...block, name: tool.name, input: Object.fromEntries(input) };
}
